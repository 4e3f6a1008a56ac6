"""The cells of a table file, as text. What they mean is decided elsewhere."""

import csv
import io
import json
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from facegender.errors import InputError
from facegender.raw.text import decode

HEAD_ROWS = 300
NO_VALUE = "#NO STORED VALUE!"

Grid = list[list[str]]
Merit = Callable[[Grid], float]  # of the first rows, as one separator divides them


def read_grids(path: Path, encoding: str | None, merit: Merit) -> list[tuple[str, Grid]]:
    """Each sheet of a workbook, or the one table in another file, with its name for messages."""
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if raw.startswith(b"\xd0\xcf\x11\xe0") or b"vnd.oasis.opendocument" in raw[:100]:
        raise InputError(f"{path.name} is an ods, xls or locked workbook; save it as xlsx or CSV")
    try:
        if raw.startswith(b"PK\x03\x04"):
            return [(f"{path.name} sheet {title}", grid) for title, grid in _sheets(raw)]
        if raw.startswith(b"PAR1"):
            return [(path.name, _parquet(raw))]
        text = decode(raw, encoding, path.name).lstrip("\ufeff")
        is_json = path.suffix.lower() in (".json", ".jsonl", ".ndjson") or text.startswith('{"')
        return [(path.name, _json(text) if is_json else _separated(text, path.name, merit))]
    except InputError:
        raise
    except Exception as error:  # each library has its own kinds for a damaged file
        raise InputError(f"cannot read {path.name} as a table ({error})") from None


def _separated(text: str, name: str, merit: Merit) -> Grid:
    lines = io.StringIO(text, newline="")

    def rows(separator: str) -> Iterator[list[str]]:
        lines.seek(0)
        if separator == " ":
            return (line.split() for line in lines)
        return csv.reader(lines, delimiter=separator, skipinitialspace=True)

    separator = max(",;\t| ", key=lambda each: merit(list(islice(rows(each), HEAD_ROWS))))
    grid = list(rows(separator))
    if separator == " ":
        return _with_spaces_in_names(grid)
    if '"' in text:
        _refuse_open_quote(grid, separator, name)
    return grid


def _with_spaces_in_names(grid: Grid) -> Grid:
    """A list's rows are longer than its shortest where their file names have spaces."""
    width = min((len(cells) for cells in grid[2:] if len(cells) > 1), default=0)
    return [
        [" ".join(cells[: 1 - width]), *cells[1 - width :]]
        if 1 < width < len(cells) and "." not in cells[0]
        else cells
        for cells in grid
    ]


def _refuse_open_quote(grid: Grid, separator: str, name: str) -> None:
    """A quote that is never closed swallows the rows below it into one cell."""
    width = max(map(len, grid[:HEAD_ROWS]))
    for number, cells in enumerate(grid, 1):
        swallowed = (line for cell in cells if "\n" in cell for line in cell.splitlines()[1:])
        if any(line.count(separator) >= max(width - 1, 1) for line in swallowed):
            raise InputError(f"{name} row {number} opens a quote and does not close it")


def _json(text: str) -> Grid:
    """A list of objects, or an object on each line."""
    if text.lstrip().startswith("["):
        records = json.loads(text)
    else:
        records = [json.loads(line) for line in text.split("\n") if line.strip()]
    header = list(dict.fromkeys(key for record in records for key in record))
    return [header, *([_text(record.get(key)) for key in header] for record in records)]


def _parquet(raw: bytes) -> Grid:
    import pyarrow.parquet as pq

    columns = pq.ParquetFile(io.BytesIO(raw)).read().to_pydict()
    return [list(columns), *(list(map(_text, row)) for row in zip(*columns.values(), strict=True))]


def _sheets(raw: bytes) -> Iterator[tuple[str, Grid]]:
    from openpyxl import load_workbook

    formulas = load_workbook(io.BytesIO(raw))
    has_formulas = any(c.data_type == "f" for sheet in formulas for c in _filled(sheet))
    values = load_workbook(io.BytesIO(raw), data_only=True) if has_formulas else formulas
    for sheet in values:
        cells = _filled(formulas[sheet.title])
        width = max((cell.column for cell in cells), default=0)
        grid = [[""] * width for _ in range(max((cell.row for cell in cells), default=0))]
        for cell in cells:
            grid[cell.row - 1][cell.column - 1] = _shown(sheet.cell(cell.row, cell.column), cell)
        for merged in sheet.merged_cells.ranges:
            for row in grid[merged.min_row : merged.max_row] if merged.min_col <= width else ():
                row[merged.min_col - 1] = grid[merged.min_row - 1][merged.min_col - 1]
        yield sheet.title, grid


def _filled(sheet: Any) -> list[Any]:
    """The sheet's own `rows` would make a cell for every place up to the last formatted one."""
    return [cell for cell in sheet._cells.values() if cell.value is not None]


def _shown(cell: Any, typed: Any) -> str:
    """A program may save a formula without working it out."""
    if typed.data_type == "f" and cell.value is None and cell.data_type == "n":
        return NO_VALUE
    return _text(cell.value, cell.number_format)


def _text(value: object, number_format: str | None = None) -> str:
    """A typed cell as its spreadsheet shows it."""
    if value is None or value != value:
        return ""
    if isinstance(value, int | float) and not isinstance(value, bool) and value % 1 == 0:
        padded = number_format and set(number_format) == {"0"}
        return str(int(value)).zfill(len(number_format or "") if padded else 0)
    return str(value)
