"""One module a kind of job. Each `run` takes settings and paths, and writes its outputs."""
