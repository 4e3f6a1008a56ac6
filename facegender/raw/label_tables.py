"""Label tables as spreadsheets and tools save them, read into rows of text."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from facegender.errors import InputError, first_few
from facegender.raw.grids import NO_VALUE, Grid, read_grids
from facegender.raw.layout import Images, Layout, clean, find_layout
from facegender.raw.roles import Role, Stated, find_roles, headers_in

SPREADSHEET_ERROR = re.compile(r"#(REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!)|" + NO_VALUE)


class Row(NamedTuple):
    place: str  # such as "labels.csv row 7", for messages
    cells: dict[str, str]  # by column; empty cells are absent


class Table(NamedTuple):
    rows: list[Row]
    roles: dict[str, str]  # for the summary: the column that was taken for each


def read_tables(
    path: Path, images: Images, stated: Stated, mapped: Collection[str], encoding: str | None
) -> list[Table]:
    """The table in a file, or each labelled sheet of a workbook."""
    wanted = {name for template in stated.values() if template for name in headers_in(template)}
    headers = {name for name in wanted if not name.isdigit()}
    grids = read_grids(path, encoding, lambda head: find_layout(head, images, headers).merit)
    layouts = [find_layout(grid, images, headers) for _, grid in grids]
    # A side sheet of notes may chance to have one known header.
    least = min(max(layout.merit for layout in layouts), 2)
    tables = [
        table
        for (name, grid), layout in zip(grids, layouts, strict=True)
        if layout.merit >= least and (table := _table(name, grid, layout, images, stated, mapped))
    ]
    if not tables:
        cells = layouts[0].header or next(filter(any, grids[0][1]), ["nothing"])
        raise InputError(
            f"labels: no column of {path.name} matches the images, such as {images.files[0]}, or "
            f"names people. It has {first_few(map(repr, cells), 12)}; say which is which, as in "
            "columns='{file: photo, gender: label}'"
        )
    return tables


def _table(
    name: str, grid: Grid, layout: Layout, images: Images, stated: Stated, mapped: Collection[str]
) -> Table | None:
    places, columns = _columns(name, grid, layout)
    try:
        roles = find_roles(layout, columns, images, stated, mapped)
    except InputError as error:
        raise InputError(f"labels: in {name} {error}") from None
    if len(layout.header) < 2 or not roles.keys() & {"file", "subject"}:
        return None
    if not places:
        raise InputError(f"labels: {name} has a header and no rows")
    values = _further_columns(name, layout.header, columns, roles)
    for title, role in roles.items():
        _refuse_errors(places, title, role.values)
        values[title] = role.values
    rows = [
        Row(place, {title: cell for title, cell in zip(values, cells, strict=True) if cell})
        for place, *cells in zip(places, *values.values(), strict=True)
    ]
    return Table(rows, {title: role.words for title, role in roles.items()})


def _columns(name: str, grid: Grid, layout: Layout) -> tuple[list[str], list[list[str]]]:
    """The place of each row of labels, and their cells by column."""
    width, places, rows = len(layout.header), [], []
    for number, raw_cells in enumerate(grid[layout.start :], layout.start + 1):
        cells = list(map(clean, raw_cells))
        if width and any(cells[width:]):
            raise InputError(
                f"labels: {name} row {number} has more cells than the header; "
                "put a name that holds the separator in double quotes"
            )
        is_total = cells and cells[0].casefold().rstrip(":") in ("total", "合计", "总计")
        if any(cells) and not is_total and cells != layout.header:  # joined files repeat a header
            places.append(f"{name} row {number}")
            rows.append(cells[:width] + [""] * (width - len(cells)))
    return places, [list(column) for column in zip(*rows, strict=True)] or [[]] * width


def _further_columns(
    name: str, header: list[str], columns: list[list[str]], roles: dict[str, Role]
) -> dict[str, list[str]]:
    taken = {column for role in roles.values() for column in role.sources}
    further: dict[str, list[str]] = {}
    for column, title in enumerate(cell.casefold() for cell in header):
        if title and column not in taken:
            sources = roles[title].sources if title in roles else []
            if title in further or any(header[source].casefold() == title for source in sources):
                raise InputError(f"labels: {name} has two columns named {title}")
            errors = set(filter(SPREADSHEET_ERROR.fullmatch, set(columns[column])))
            title = f"other {title}" if title in ("file", "gender", "subject", "split") else title
            title = f"column {title}" if title.isdigit() else title
            cells = columns[column]
            further[title] = ["" if cell in errors else cell for cell in cells] if errors else cells
    return further


def _refuse_errors(places: list[str], title: str, values: list[str]) -> None:
    if errors := set(filter(SPREADSHEET_ERROR.fullmatch, set(values))):
        where = first_few(
            place for place, value in zip(places, values, strict=True) if value in errors
        )
        fault = (
            "a formula with no stored value" if NO_VALUE in errors else f"the error {min(errors)}"
        )
        raise InputError(
            f"labels: the {title} is {fault} in {where}; open it in a spreadsheet, correct it if "
            "need be, and save it"
        )
