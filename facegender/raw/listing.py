"""Finding the images in a folder, and noticing when any of them changes."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from facegender.errors import InputError

RECORDS, EVALUATION = ".records", ".evaluation"  # what marks a run's folder, and an evaluation's
# Whatever is not known clutter is tried as an image, so that nothing is passed over in silence.
CLUTTER = re.compile(
    r"^\.|^~\$|^(__MACOSX|@eaDir|thumbs\.db|desktop\.ini|read[-_ ]?me|licen[cs]e|copying|notice)$"
    r"|\.(txt|md|rst|csv|tsv|xlsx?|ods|parquet|json|ya?ml|xml|html?|pdf|docx?|rtf|log|info|py"
    r"|ipynb|zip|tar|t?gz|xmp|aae|onnx|ndjson|jsonl|tex)$|\.labelled\.jpg$|-contact-sheet\.png$",
    re.IGNORECASE,
)


def find_images(folder: str | Path) -> dict[str, str]:
    """The path of each image under `folder`, by its name relative to it, in order of name."""
    try:
        return dict(sorted(_walk(os.path.realpath(folder), "", set())))
    except OSError as error:
        raise InputError(f"cannot list {error.filename}: {error.strerror}") from None


def _walk(folder: str, prefix: str, parents: set[str]) -> Iterator[tuple[str, str]]:
    parents = parents | {folder}  # a link back to one of them would never end
    with os.scandir(folder) as listing:
        entries = _without_own_results(list(listing))
    for entry in entries:
        name, is_link = prefix + printable(entry.name), entry.is_symlink()
        if not (os.path.isdir(entry.path) if is_link else entry.is_dir()):
            if not CLUTTER.search(entry.name) and (is_link or entry.is_file()):
                yield name, entry.path
        elif not is_hidden_folder(entry.name):
            real = os.path.realpath(entry.path) if is_link else entry.path
            if real not in parents:
                yield from _walk(real, f"{name}/", parents)


def _without_own_results(entries: list[os.DirEntry[str]]) -> list[os.DirEntry[str]]:
    """Runs, stored models and evaluations may lie among a user's photos."""
    names = {entry.name for entry in entries}
    if RECORDS in names or names >= {"raw", "faces", "logs"} or names >= {"model.json", "CARD.md"}:
        return []
    own = ("reports", "predictions") if EVALUATION in names else ()
    return [entry for entry in entries if entry.name not in own]


def is_hidden_folder(name: str) -> bool:
    return name in ("__MACOSX", "@eaDir") or (name.startswith(".") and name not in (".", ".."))


def printable(name: str) -> str:
    """A file name whose bytes are not UTF-8, made storable."""
    return name if name.isascii() else os.fsencode(name).decode("utf-8", "backslashreplace")


def fingerprint(paths: Iterable[str | Path], names: Iterable[str] = ()) -> str:
    """A digest that changes when a file is added, removed, renamed or edited. It reads none."""
    digest = hashlib.sha256("\0".join(names).encode())
    for path in paths:
        try:
            status = os.stat(path)
            # ctime catches a copy that keeps the old size and modification time.
            stamp = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        except OSError:
            stamp = (0, 0, 0)
        digest.update(ascii((str(path), stamp)).encode())
    return digest.hexdigest()[:16]
