"""List and hash the images, apart from their labels, so that a new label redoes no image."""

import os
from contextlib import nullcontext
from pathlib import Path

from facegender.files.parquet import write_table
from facegender.files.storage import written
from facegender.pipeline.job import Job
from facegender.raw.source import Source


def run(job: Job) -> None:
    source = Source(job.settings["images"], job.settings["encoding"])
    with nullcontext(Path()) if source.is_folder else written(job.output["unpacked"]) as unpacked:
        unpacked.mkdir(exist_ok=True)
        files, paths, digests, problems = zip(*source.index(unpacked), strict=True)
    if not source.is_folder:
        paths = tuple(f"{Path(job.output['unpacked']).name}/{path}" for path in paths)
    columns = {"file": files, "sha256": digests, "problem": problems}
    write_table(job.output["images"], columns | {"path": [os.fsencode(path) for path in paths]})
