"""The manifest: a row for each image found or listed, with its labels."""

from typing import Any

LABELS = ("subject", "gender", "split")
COLUMNS = ("file", *LABELS, "sha256", "problem")
MISSING = "missing: listed in the labels, but not among the images"

Labels = dict[str, dict[str, str]]  # by file, then by column; an empty cell is absent
Manifest = dict[str, list[Any]]  # by column


def manifest_columns(images: dict[str, list[Any]], labels: Labels) -> Manifest:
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
        **{manifest_name(name): column(name) for name in further},
    }


def label_columns(manifest: Manifest) -> list[str]:
    """The columns that hold a label of some image."""
    own = ("file", "split", "sha256", "problem")
    return [name for name, values in manifest.items() if name not in own and any(values)]


def manifest_name(column: str) -> str:
    """A column of the labels keeps its name, unless the manifest has its own use for that."""
    return f"label_{column}" if column in ("sha256", "problem") else column
