"""Everything that a report is made from."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import pandas as pd

from facegender.files.parquet import read_notes
from facegender.learning.people import Unit
from facegender.learning.target import Target

PLURALS = {"person": "people", "folder": "folders", "face group": "face groups", "photo": "photos"}


class Remarks(NamedTuple):
    """What a method's predictions do not show."""

    pretrained_on: int = 0  # images that it left out, because its network was trained on them
    strangers: int = 0  # tests with a face that it did not know
    strangers_named: int = 0
    has_threshold: bool = True  # below which the stored model answers `unknown`


@dataclass
class Trial:
    """How one target was tested, as its splits file says, and each method's answers."""

    target: Target
    protocol: str
    unit: Unit
    caveats: list[str]
    is_trained: bool  # on these images, rather than only tested on them
    members: pd.DataFrame  # by file: the `label` and `person` of each image that took part
    left_out: dict[str, str]  # by file: why a usable face did not
    tested: dict[str, pd.DataFrame]  # by method: its predictions, and whether each is `right`
    remarks: dict[str, Remarks]  # by method

    @classmethod
    def read(cls, splits: str | Path, answers: Mapping[str, tuple[pd.DataFrame, Remarks]]) -> Self:
        notes = read_notes(splits)
        members = pd.read_parquet(splits, columns=["file", "label", "person", "role"])
        return cls(
            Target.named(notes["target"]),
            notes["protocol"],
            notes["unit"],
            notes["caveats"],
            bool((members.pop("role") == "train").any()),
            members.drop_duplicates("file").set_index("file"),
            notes["left_out"],
            {name: t.assign(right=t.truth == t.predicted) for name, (t, _) in answers.items()},
            {name: remarks for name, (_, remarks) in answers.items()},
        )

    def images_used(self, method: str) -> int:
        if not self.is_trained:
            return len(self.tested[method])
        return len(self.members) - self.remarks[method].pretrained_on

    @property
    def units(self) -> str:
        """What its statistics count, in a word."""
        return PLURALS[self.unit]


@dataclass
class Study:
    images: pd.DataFrame  # the manifest by file, with each image's `problem` at any stage
    photos: pd.Series  # by file, for usable faces: the number that copies share
    trials: list[Trial]
