"""CSV that a spreadsheet opens as written."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from facegender.files.storage import written

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def write_csv(path: str | Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe.

    A byte-order mark is written only where Excel needs one: when some text is not ASCII.
    """
    safe = [[_as_text(cell) for cell in row] for row in rows]
    is_ascii = all(cell.isascii() for row in safe for cell in row if isinstance(cell, str))
    encoding = "utf-8" if is_ascii else "utf-8-sig"
    with written(path) as scratch, scratch.open("w", encoding=encoding, newline="") as file:
        csv.writer(file).writerows([header, *safe])


def _as_text(cell: object) -> object:
    risky = isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS)
    return f"'{cell}" if risky else cell
