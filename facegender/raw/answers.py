"""Anyone's table of answers: `file`, `predicted` and perhaps `confidence`."""

from pathlib import Path
from typing import NamedTuple

from facegender.errors import InputError, first_few
from facegender.raw.grids import HEAD_ROWS, Grid, read_grids
from facegender.raw.vocabulary import EMPTY_CELLS

LARGEST_SHARE = 1.01  # rounding can take a probability a little past 1


class Answer(NamedTuple):
    predicted: str | None
    confidence: float | None


def read_answers(path: Path, encoding: str | None) -> dict[str, Answer]:
    """By file. Of `predict`'s own table, each photo's main face counts."""
    for name, grid in read_grids(path, encoding, _has_header):
        if headers := _headers(grid):
            number, header = headers[0]
            return _answers(name, header, grid[number + 1 :], number + 2)
    raise InputError(f"{path.name} is no model folder, nor a table with `file` and `predicted`")


def _headers(grid: Grid) -> list[tuple[int, list[str]]]:
    rows = enumerate([cell.strip().casefold() for cell in cells] for cells in grid[:HEAD_ROWS])
    return [(number, cells) for number, cells in rows if {"file", "predicted"} <= set(cells)]


def _has_header(grid: Grid) -> bool:
    return bool(_headers(grid))


def _answers(name: str, header: list[str], rows: Grid, first: int) -> dict[str, Answer]:
    def column(title: str) -> list[str]:
        if title not in header:
            return [""] * len(rows)
        place = header.index(title)
        return [cells[place].strip() if place < len(cells) else "" for cells in rows]

    answers: dict[str, Answer] = {}
    confidences = _shares(column("confidence"), name, first)
    cells = zip(column("file"), column("face"), column("predicted"), confidences, strict=True)
    for number, (file, face, predicted, confidence) in enumerate(cells, first):
        answer = Answer(predicted or None, confidence)
        if file and face in ("", "0", "0.0") and answers.setdefault(file, answer) != answer:
            hint = "; leave out the frames of videos" if any(column("time")) else ""
            raise InputError(f"{name} row {number} gives {file} a second answer{hint}")
    if not answers:
        raise InputError(f"{name} has a header and no answers")
    return answers


def _shares(cells: list[str], name: str, first: int) -> list[float | None]:
    """From 0 to 1, whether they are written so or in percent."""
    empty = {"", *EMPTY_CELLS}
    try:
        values = [
            None if cell.casefold() in empty else float(cell.rstrip("% ").replace(",", "."))
            for cell in cells
        ]
    except ValueError as error:
        raise InputError(f"{name}: confidence must be a number ({error})") from None
    largest = max(filter(None, values), default=0)
    whole = 100 if largest > LARGEST_SHARE or any("%" in cell for cell in cells) else 1
    shares = [None if value is None else value / whole for value in values]
    if wrong := [n for n, s in enumerate(shares, first) if s and not 0 <= s <= LARGEST_SHARE]:
        raise InputError(f"{name}: confidence is not from 0 to 1 in row {first_few(wrong)}")
    return [None if share is None else min(share, 1.0) for share in shares]
