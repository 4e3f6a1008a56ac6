"""Looking after a run's folder: one run at a time, and nothing in it that only looks current."""

import shutil
import time
from collections.abc import Collection
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from facegender.errors import InputError
from facegender.pipeline.records import Records
from facegender.raw.listing import RECORDS

RESULTS = ("models/*/*", "predictions/*/*", "reports/sweeps/*", "reports/papers/*")
CACHES = ("preprocessed/*", "features/*", "models/stages/*/*", "splits/*")


def claim(run: Path) -> BaseFileLock:
    """A lock that lasts while it is kept, and that dies with its process."""
    try:
        (run / RECORDS).mkdir(parents=True, exist_ok=True)
        lock = FileLock(run / RECORDS / "lock", timeout=0, thread_local=False)
        lock.acquire()
    except Timeout:
        raise InputError(f"another run is at work in {run}; wait for it, or set name=") from None
    except OSError as error:
        raise InputError(f"results: cannot write in {run}: {error.strerror}") from None
    return lock


def set_aside_outdated(records: Records) -> str | None:
    """Move the results that were made from other images or labels, and say where."""
    run, present = records.run, records.data_version()
    found = (path for pattern in RESULTS for path in sorted(run.glob(pattern)))
    outdated = [
        path
        for path in found
        if not path.is_relative_to(run / "models" / "stages")
        and not path.name.startswith(".")
        and ((record := records.of(path)) is None or record.data != present)
    ]
    if not outdated or present is None:
        return None
    aside = run / "superseded" / time.strftime("%Y-%m-%d_%H-%M-%S")
    while aside.exists():
        aside = aside.with_name(f"{aside.name}+")
    for path in outdated:
        place = aside / path.relative_to(run)
        place.parent.mkdir(parents=True, exist_ok=True)
        path.rename(place)
        if not any(path.parent.iterdir()):
            path.parent.rmdir()
    records.forget(outdated)
    return (
        f"{len(outdated)} results that are not of the present images and labels are now in {aside}"
    )


def unused_caches(run: Path, used: Collection[str]) -> list[Path]:
    """Stage files and folders of shards. `used` has paths from the run's folder."""
    kept = {run / name for name in used}
    return [path for pattern in CACHES for path in sorted(run.glob(pattern)) if path not in kept]


def remove(records: Records, path: Path) -> int:
    """The bytes that it held."""
    files = list(path.iterdir()) if path.is_dir() else [path]
    size = sum(file.stat().st_size for file in files)
    records.forget(files)
    shutil.rmtree(path) if path.is_dir() else path.unlink()
    return size
