"""Where a table's header is, and which column names the images."""

import posixpath
import re
import unicodedata
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from facegender.raw.grids import HEAD_ROWS, Grid
from facegender.raw.matching import IMAGE_NAME

HEADERS = {  # where a table has two names for one role, the first listed wins
    "file": "file filename filepath path imagepath imagefile imagename image img imgpath imgname "
    "photo 文件 文件名 路径 图片",
    "subject": "subject subjectid person personid identity personname fullname name 姓名",
    "gender": "gender sex 性别 性別",
    "split": "split",
}


class Images:
    """The names by which a table may call the images, or their folders."""

    def __init__(self, files: list[str]) -> None:
        self.files = files

    @cached_property
    def names(self) -> set[str]:
        names = {_last_part(file) for file in self.files}
        return names | {posixpath.splitext(name)[0] for name in names}

    @cached_property
    def folders(self) -> set[str]:
        return {_last_part(folder) for folder in {f.rpartition("/")[0] for f in self.files}} - {""}

    def likeness(self, cell: str) -> float:
        """How surely it names an image. A bare number may as well be an age, or a row's number."""
        name = _last_part(cell)
        if name in self.names:
            return 0.3 if name.isdigit() else 1.0
        return 0.6 if IMAGE_NAME.search(name) else 0.0


class Layout(NamedTuple):
    header: list[str]  # the columns' numbers from 1, where the table has none
    start: int  # the first row of labels
    file: int | None  # the column that names the images
    merit: float  # 0 if nothing was made of it


def find_layout(grid: Grid, images: Images, stated: set[str]) -> Layout:
    """`stated` are headers that the user has said are there."""
    head = [[clean(cell) for cell in cells] for cells in grid[:HEAD_ROWS]]
    labelling = (n for n, cells in enumerate(head) if _names_an_image(cells, images))
    first = next((n for n in labelling if _known(head[n], stated) < 2), len(head))
    above = [(number, cells) for number, cells in enumerate(head[:first]) if _filled(cells) > 1]
    number, header = max(above, key=lambda row: _known(row[1], stated), default=(0, []))
    known, start = _known(header, stated), number + 1
    if not known:
        rows = head[first:] or [cells for _, cells in above[1:]]
        width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
        fitting = [row for row in above if _filled(row[1]) >= min(width - 1, 2) and rows]
        number, header = max(fitting, key=lambda row: _filled(row[1]), default=(first - 1, []))
        if not header and width == 2 and first and re.search(r"[^\W\d]", "".join(head[first - 1])):
            header = head[first - 1]  # it names the one column after the files
        header, start = header or [str(column + 1) for column in range(width)], number + 1
    rows = [cells for cells in head[start:] if _filled(cells) > 1]
    file = _file_column(header, rows, images)
    is_short = rows and all(len(cells) == len(header) + 1 for cells in rows)
    if is_short and file == 0 and "file" not in roles_named(header):
        header = ["file", *header]  # as CelebA and R write it
    return Layout(header, start, file, known + (file is not None and len(header) > 1))


def roles_named(header: list[str]) -> dict[str, int]:
    """The position of each column whose header gives it a role."""
    keys = [re.sub(r"[\W_]", "", cell.casefold()) for cell in header]
    found = {role: [key for key in names.split() if key in keys] for role, names in HEADERS.items()}
    return {role: keys.index(names[0]) for role, names in found.items() if names}


def clean(cell: str) -> str:
    cell = cell.strip()
    if cell.isascii():
        return cell
    return unicodedata.normalize("NFC", cell.strip("\ufeff\u200b").strip())


def _file_column(header: list[str], rows: Grid, images: Images) -> int | None:
    """The one most like the images' names. A header counts for a little, and decides a tie."""
    roles = roles_named(header)

    def merit(column: int) -> float:
        cells = [cells[column] for cells in rows if column < len(cells)]
        likeness = sum(map(images.likeness, cells)) / max(len(rows), 1)
        if column == roles.get("file"):
            return 0.35 + likeness
        is_a_label = column in roles.values() or len(set(cells)) < 0.5 * len(cells)
        return 0 if is_a_label and not any("." in cell for cell in cells) else likeness

    best = max(range(len(header)), key=merit, default=None)
    least = 0.35 if "subject" in roles else 0.2  # a table of people may number its rows
    return best if best is not None and merit(best) >= least else None


def _names_an_image(cells: list[str], images: Images) -> bool:
    return _filled(cells) > 1 and any(images.likeness(cell) > 0.5 for cell in cells)


def _known(cells: list[str], stated: set[str]) -> int:
    return len(roles_named(cells)) + len(stated & {cell.casefold() for cell in cells})


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _last_part(path: str) -> str:
    return clean(path.replace("\\", "/").rpartition("/")[2]).casefold()
