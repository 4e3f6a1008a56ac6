"""The manifest: a row for each image found or listed, with its labels."""

from typing import Any

from facegender.raw.labels import Labels
from facegender.raw.losses import MISSING

LABELS = ("subject", "gender", "split")
COLUMNS = ("file", *LABELS, "sha256", "problem")


def manifest_columns(images: dict[str, list[Any]], labels: Labels) -> dict[str, list[Any]]:
    """`images` has `file`, `sha256` and `problem`. The labels' further columns come last."""
    digests = dict(zip(images["file"], images["sha256"], strict=True))
    problems = dict(zip(images["file"], images["problem"], strict=True))
    further = dict.fromkeys(c for cells in labels.values() for c in cells if c not in LABELS)

    def column(name: str) -> list[str | None]:
        return [cells.get(name) for cells in labels.values()]

    return {
        "file": list(labels),
        **{name: column(name) for name in LABELS},
        "sha256": [digests.get(file) for file in labels],
        "problem": [problems.get(file, MISSING) for file in labels],
        **{f"label_{name}" if name in COLUMNS else name: column(name) for name in further},
    }
