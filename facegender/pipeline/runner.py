"""Starting a job: its threads, its log, its records, and a plain message when it cannot go on."""

import json
import sys
import time
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from facegender.errors import InputError
from facegender.numerics.threads import pin_libraries, use_threads
from facegender.pipeline.job import Job, Progress, listed
from facegender.pipeline.records import Records

ERROR_MARK = "facegender: "


def run_job(
    settings: str,
    inputs: Mapping[str, Any],
    outputs: Mapping[str, Any],
    threads: int,
    log_file: str,
) -> None:
    log = Path(log_file)
    pin_libraries()
    use_threads(threads)
    start = time.perf_counter()
    records = Records(next(folder for folder in log.parents if folder.name == "logs").parent)
    made = [path for paths in outputs.values() for path in listed(paths)]
    sources = records.versions(path for paths in inputs.values() for path in listed(paths))
    try:
        records.forget(made)
        Job(json.loads(settings), inputs, outputs, records.run, threads, _noted_beside(log)).run()
        records.keep(made, settings, sources)
        log.write_text(f"{settings}\n{time.perf_counter() - start:.2f} s\n", encoding="utf-8")
    except Exception as error:
        is_expected = isinstance(error, InputError | OSError)
        account = f"{ERROR_MARK}{error}\n" if is_expected else traceback.format_exc()
        try:
            log.write_text(account, encoding="utf-8")
        except OSError:
            print(account, end="", file=sys.stderr)
        sys.exit(1)
    finally:
        progress_file(log).unlink(missing_ok=True)


def progress_file(log: Path) -> Path:
    return log.with_suffix(".progress")


def read_progress(file: Path) -> tuple[int, int] | None:
    """The images done, and their total."""
    with suppress(OSError, ValueError):
        done, total = map(int, file.read_text().split())
        return done, total
    return None


def _noted_beside(log: Path) -> Progress:
    def progress(results: Iterable[Any], work: list[slice], title: str) -> Iterator[Any]:
        noted = time.monotonic()
        for result, block in zip(results, work, strict=True):
            if time.monotonic() > noted + 0.3:
                progress_file(log).write_text(f"{block.stop} {work[-1].stop}")
                noted = time.monotonic()
            yield result

    return progress
