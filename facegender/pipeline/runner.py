"""Starting a job: its threads, its log, and a plain message when it cannot go on."""

import json
import sys
import time
import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from facegender.errors import InputError
from facegender.numerics.threads import pin_libraries, use_threads

ERROR_MARK = "facegender: "

Progress = Callable[[Iterable[Any], int, str], Iterable[Any]]  # items, their number, and a title


@dataclass(frozen=True)
class Job:
    """Inputs and outputs are paths, or lists of paths, by name."""

    settings: dict[str, Any]
    input: Mapping[str, Any]
    output: Mapping[str, Any]
    threads: int = 1
    progress: Progress = lambda items, total, description: items

    def run(self) -> None:
        import_module(f"facegender.pipeline.jobs.{self.settings['job']}").run(self)

    def paths(self, name: str) -> list[str]:
        paths = self.input[name]
        return [paths] if isinstance(paths, str) else list(paths)


def run_job(
    settings: str, inputs: Mapping[str, Any], outputs: Mapping[str, Any], threads: int, log: str
) -> None:
    pin_libraries()
    use_threads(threads)
    start = time.perf_counter()
    try:
        Job(json.loads(settings), inputs, outputs, threads).run()
    except (InputError, OSError) as error:
        print(ERROR_MARK + str(error), file=sys.stderr)
        Path(log).write_text(f"{ERROR_MARK}{error}\n", encoding="utf-8")
        sys.exit(1)
    except Exception:
        Path(log).write_text(traceback.format_exc(), encoding="utf-8")
        raise
    Path(log).write_text(f"{settings}\n{time.perf_counter() - start:.2f} s\n", encoding="utf-8")


def failures_since(logs: Path, start: float) -> list[str]:
    """The distinct messages of the jobs that stopped, to repeat below Snakemake's own output."""
    texts = (log.read_text("utf-8") for log in logs.rglob("*.log") if log.stat().st_mtime >= start)
    return sorted({text.strip() for text in texts if text.startswith(ERROR_MARK)})
