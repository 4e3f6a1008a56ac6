"""One piece of work: its settings, its files, and the module under `jobs/` that does it."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from facegender.numerics.threads import blocks, stream

Result = TypeVar("Result")
Progress = Callable[[Iterable[Any], list[slice], str], Iterable[Any]]  # results, blocks, a title


@dataclass(frozen=True)
class Job:
    """Inputs and outputs are paths, or lists of paths, by name. `folder` is the run's."""

    settings: dict[str, Any]
    input: Mapping[str, Any]
    output: Mapping[str, Any]
    folder: Path = Path()
    threads: int = 1
    progress: Progress = lambda results, work, title: results

    def run(self) -> None:
        if self.settings.get("device", "auto") != "auto":
            os.environ["FACEGENDER_DEVICE"] = self.settings["device"]
        import_module(f"facegender.pipeline.jobs.{self.settings['job']}").run(self)

    def paths(self, name: str) -> list[str]:
        return listed(self.input[name])

    def content(self, name: str) -> bytes:
        """Of an input, or empty if the job has none of that name."""
        return Path(self.input[name]).read_bytes() if self.input.get(name) else b""

    def in_blocks(
        self, work: Callable[[slice], Result], images: int, size: int, title: str
    ) -> Iterable[Result]:
        """The result for each block of the images, from the threads, with its progress shown."""
        parts = blocks(images, size)
        return self.progress(stream(work, parts), parts, title)


def listed(paths: str | Iterable[str]) -> list[str]:
    return [paths] if isinstance(paths, str) else list(paths)
