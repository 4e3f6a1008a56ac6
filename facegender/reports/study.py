"""Everything that a report is made from."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from facegender.files.parquet import read_notes
from facegender.learning.people import Unit
from facegender.learning.target import Target

PLURALS = {"person": "people", "folder": "folders", "photo": "photos"}


@dataclass
class Trial:
    """How one target was tested, as its splits file says, and each method's answers."""

    target: Target
    protocol: str
    unit: Unit
    caveats: list[str]
    members: pd.DataFrame  # by file: the `label` and `person` of each image that took part
    left_out: dict[str, str]  # by file: why a usable face did not
    tested: dict[str, pd.DataFrame]  # by method: its predictions, and whether each is `right`

    @classmethod
    def read(cls, splits: str | Path, predictions: dict[str, pd.DataFrame]) -> Self:
        notes = read_notes(splits)
        members = pd.read_parquet(splits, columns=["file", "label", "person"])
        return cls(
            Target.named(notes["target"]),
            notes["protocol"],
            notes["unit"],
            notes["caveats"],
            members.drop_duplicates("file").set_index("file"),
            notes["left_out"],
            {name: t.assign(right=t.truth == t.predicted) for name, t in predictions.items()},
        )

    @property
    def units(self) -> str:
        """What its statistics count, in a word."""
        return PLURALS[self.unit]


@dataclass
class Study:
    images: pd.DataFrame  # the manifest by file, with each image's `problem` at any stage
    photos: pd.Series  # by file, for usable faces: the number that copies share
    trials: list[Trial]
