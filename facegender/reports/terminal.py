"""Tables for the terminal."""

import math
from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from facegender.errors import plain


def text_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns that never wrap or cut a cell."""
    lines = [[plain(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    padded = (
        (c + " " * (w - cell_len(c)) for c, w in zip(line, widths, strict=True)) for line in lines
    )
    return "".join("  ".join(line).rstrip() + "\n" for line in padded)


def percent(share: float) -> str:
    return "not measured" if math.isnan(share) else f"{share:.1%}"
