"""Label tables as spreadsheets save them, read into rows of text."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

from facegender.errors import InputError
from facegender.raw.text import decode
from facegender.raw.vocabulary import GENDERS

HEADERS = {  # where a table has two names for one role, the first listed wins
    "file": "file filename filepath path imagepath imagefile imagename image img imgpath imgname "
    "photo 文件 文件名 路径 图片",
    "subject": "subject subjectid person personid identity 姓名",
    "gender": "gender sex 性别 性別",
    "split": "split",
}
TITLE_ROWS = 50
LEAST_ROLES = (2, 1)  # a title or a side sheet may name one role too, so two are sought first

Cells = list[str]


class Row(NamedTuple):
    place: str  # such as "labels.csv row 7", for messages
    cells: dict[str, str]  # by column; empty cells are absent


class Table(NamedTuple):
    columns: list[str]
    rows: list[Row]


def read_tables(path: Path, images: list[str]) -> list[Table]:
    """The table in a CSV, TSV or parquet file, or each labelled sheet of a workbook."""
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise InputError(f"labels: cannot read {path}: {error.strerror}") from None
    if raw.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(
            f"labels: {path.name} is an old or locked workbook; save it as xlsx or CSV"
        )
    reader = {b"PK\x03\x04": _workbook_grids, b"PAR1": _parquet_grids}.get(raw[:4])
    words = unicodedata.normalize("NFC", "".join([*images, *GENDERS, *HEADERS.values()]))
    try:
        grids = list(
            reader(raw, path.name) if reader else _text_grids(decode(raw, set(words)), path.name)
        )
    except InputError:
        raise
    except Exception as error:  # each library has its own kinds for a damaged file
        raise InputError(f"labels: cannot read {path.name} as a table ({error})") from None
    for least_roles in LEAST_ROLES:
        if tables := [table for name, grid in grids if (table := _table(name, grid, least_roles))]:
            return tables
    raise InputError(
        f"labels: {path.name} has no header row that names `file` or `subject` beside a column "
        "of labels"
    )


def _text_grids(text: str, name: str) -> Iterator[tuple[str, list[Cells]]]:
    def rows(delimiter: str) -> Iterator[Cells]:
        lines = io.StringIO(text, newline="")
        return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)

    for least_roles, delimiter in product(LEAST_ROLES, ",;\t|"):
        if (header := _header_row(rows(delimiter), least_roles)) is not None:
            grid = list(rows(delimiter))
            _refuse_open_quote(grid, header, delimiter, name)
            yield name, grid
            return


def _refuse_open_quote(grid: list[Cells], header: int, delimiter: str, name: str) -> None:
    """A quote that is never closed swallows the rows below it into one cell."""
    width = len(grid[header])
    for number, cells in enumerate(grid[header + 1 :], header + 2):
        swallowed = (line for cell in cells if "\n" in cell for line in cell.splitlines()[1:])
        if any(line.count(delimiter) >= width - 1 for line in swallowed):
            raise InputError(f"labels: {name} row {number} opens a quote and does not close it")


def _workbook_grids(raw: bytes, name: str) -> Iterator[tuple[str, list[Cells]]]:
    import openpyxl

    for sheet in openpyxl.load_workbook(io.BytesIO(raw), read_only=True, data_only=True):
        sheet.reset_dimensions()  # some writers state too small a size
        rows = [[_text(cell.value, cell.number_format) for cell in row] for row in sheet.rows]
        yield f"{name} sheet {sheet.title}", rows


def _parquet_grids(raw: bytes, name: str) -> Iterator[tuple[str, list[Cells]]]:
    import pyarrow.parquet as pq

    columns = pq.ParquetFile(io.BytesIO(raw)).read().to_pydict()
    rows = ([_text(value) for value in row] for row in zip(*columns.values(), strict=True))
    yield name, [list(columns), *rows]


def _text(value: object, number_format: str | None = None) -> str:
    """A typed cell as its spreadsheet shows it."""
    if value is None or value != value:
        return ""
    if isinstance(value, int | float) and not isinstance(value, bool) and value % 1 == 0:
        padded = number_format and set(number_format) == {"0"}
        return str(int(value)).zfill(len(number_format or "") if padded else 0)
    return str(value)


def _clean(cell: str) -> str:
    cell = cell.strip()
    return (
        cell if cell.isascii() else unicodedata.normalize("NFC", cell.strip("\ufeff\u200b").strip())
    )


def _roles(cells: Cells) -> dict[str, int]:
    """The position of each column that has a role."""
    keys = [re.sub(r"[\W_]", "", cell.casefold()) for cell in cells]
    found = {role: [key for key in names.split() if key in keys] for role, names in HEADERS.items()}
    return {role: keys.index(names[0]) for role, names in found.items() if names}


def _header_row(grid: Iterable[Cells], least_roles: int) -> int | None:
    """The first row that names `file` or `subject`, another column, and this many roles."""
    for number, cells in enumerate(islice(grid, TITLE_ROWS)):
        roles = _roles(cells).keys() - {"split"}
        if roles - {"gender"} and len(roles) >= least_roles and sum(map(bool, cells)) >= 2:
            return number
    return None


def _table(name: str, grid: list[Cells], least_roles: int) -> Table | None:
    header = _header_row(grid, least_roles)
    if header is None:
        return None
    columns = [_clean(cell).casefold() for cell in grid[header]]
    roles = _roles(grid[header])
    for role, position in roles.items():
        columns[position] = role
    if twice := [column for column in columns if column and columns.count(column) > 1]:
        raise InputError(f"labels: {name} has two columns named {twice[0]}")
    rows = []
    for number, raw_cells in enumerate(grid[header + 1 :], header + 2):
        cells = [_clean(cell) for cell in raw_cells]
        if any(cells[len(columns) :]):
            raise InputError(
                f"labels: {name} row {number} has more cells than the header; "
                "put a name that holds the separator in double quotes"
            )
        named = {
            column: cell for column, cell in zip(columns, cells, strict=False) if column and cell
        }
        is_total = cells and cells[0].casefold().rstrip(":") in ("total", "合计", "总计")
        if named and not is_total and raw_cells != grid[header]:  # joined files repeat a header
            rows.append(Row(f"{name} row {number}", named))
    return Table([column for column in columns if column], rows)
