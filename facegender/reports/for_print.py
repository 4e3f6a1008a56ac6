"""A table of results for a spreadsheet and for a paper."""

import re
from pathlib import Path

import pandas as pd

from facegender.errors import plain
from facegender.files.spreadsheet import write_csv
from facegender.files.storage import write_text

ESCAPED = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
ESCAPED |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
ESCAPED |= {"λ": r"$\lambda$", "γ": r"$\gamma$"} | {mark: f"\\{mark}" for mark in "&%$#_{}"}
SCORES = {
    "Accuracy": ("accuracy", "accuracy_low", "accuracy_high"),
    "Balanced accuracy": ("balanced_accuracy", "balanced_low", "balanced_high"),
}


def write_as_csv(table: pd.DataFrame, path: Path) -> None:
    rows = table.astype(object).where(table.notna(), None).itertuples(index=False)
    write_csv(path, list(table.columns), rows)


def write_as_latex(table: pd.DataFrame, titles: dict[str, str], path: Path) -> None:
    """A plain `tabular`: the columns in `titles`, then the scores with their intervals."""
    header = [*titles.values(), *(f"{name}, % (95% interval)" for name in SCORES)]
    rows = [
        [row[column] for column in titles]
        + ["{:.1f} ({:.1f}--{:.1f})".format(*(100 * row[c] for c in s)) for s in SCORES.values()]
        for row in table.to_dict("records")
    ]
    first, *lines = (" & ".join(map(_escaped, cells)) + " \\\\\n" for cells in (header, *rows))
    write_text(
        path,
        f"\\begin{{tabular}}{{{'l' * len(titles)}rr}}\n\\hline\n{first}\\hline\n"
        f"{''.join(lines)}\\hline\n\\end{{tabular}}\n",
    )


def _escaped(cell: object) -> str:
    return re.sub(".", lambda mark: ESCAPED.get(mark[0], mark[0]), plain(cell))
