"""Writing files so that a crash or a full disk leaves the old content or the new, never half."""

import errno
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def written(path: str | Path) -> Iterator[Path]:
    """A scratch path beside `path`, for a file or a folder, renamed to it once the block ends."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch, old = (path.with_name(f".{path.name}.{state}") for state in ("partial", "old"))
    _remove(scratch)
    try:
        yield scratch
        if scratch.is_dir() and path.exists():  # no system call swaps two folders everywhere
            _remove(old)
            path.replace(old)
        scratch.replace(path)
        _remove(old)
    finally:
        _remove(scratch)


def write_text(path: str | Path, text: str) -> None:
    with written(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def opened(path: str | os.PathLike[str]) -> BinaryIO:
    """For reading. A pipe or a device is refused, since reading one may never end."""
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise OSError(errno.EINVAL, "not a regular file")
    return open(path, "rb")


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
