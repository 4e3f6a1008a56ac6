"""Writing `predict`'s table, over nothing but an earlier one."""

import json
from pathlib import Path

from facegender.errors import InputError
from facegender.files.spreadsheet import write_csv
from facegender.files.storage import written
from facegender.model.model import Prediction, as_frame

FIRST_COLUMNS = Prediction._fields[: Prediction._fields.index("status") + 1]  # in every release


def check_replaceable(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".parquet", ".jsonl"):
        raise InputError(f"--out {path} must end in .csv, .parquet or .jsonl")
    if path.parent.is_file():
        raise InputError(f"--out {path}: {path.parent} is a file, not a folder")
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return
    columns = _columns(path)
    if len(columns) < len(FIRST_COLUMNS) or columns != Prediction._fields[: len(columns)]:
        raise InputError(f"--out {path} exists, and is not a table of predictions; name a new file")


def write_answers(path: Path, rows: list[Prediction], columns: tuple[str, ...]) -> None:
    cells = (row[: len(columns)] for row in rows)
    if path.suffix.lower() == ".csv":
        write_csv(path, columns, cells)
        return
    with written(path) as scratch:
        if path.suffix.lower() == ".parquet":
            as_frame(rows, columns).to_parquet(scratch)
        else:
            lines = (json.dumps(dict(zip(columns, row, strict=True))) + "\n" for row in cells)
            scratch.write_text("".join(lines), encoding="utf-8")


def _columns(path: Path) -> tuple[str, ...]:
    try:
        if path.suffix.lower() == ".parquet":
            from pyarrow.parquet import read_schema

            return tuple(read_schema(path).names)
        with path.open(encoding="utf-8-sig") as file:
            line = file.readline().strip()
        return tuple(line.split(",") if path.suffix.lower() == ".csv" else json.loads(line))
    except (OSError, ValueError, TypeError):
        return ()
