"""Everything that a report is made from."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from facegender.learning.folds import linked_groups
from facegender.learning.recipe import Json


@dataclass
class Result:
    """One method on one target."""

    target: str
    method: str
    predictions: pd.DataFrame
    model: Path
    card: Json
    protocol: str


@dataclass
class Study:
    """`manifest` has each image's `problem` at any stage, and the `_pixels` digest of its crop."""

    manifest: pd.DataFrame
    left_out: dict[str, dict[str, str]]  # by target, then by file: why a usable face was not used
    results: list[Result]
    notes: list[str]

    @cached_property
    def images(self) -> pd.DataFrame:
        """The manifest by file, with `_person`: the subject or, failing that, the set of copies."""
        images = self.manifest.set_index("file")
        keys = [
            images[c].astype(object).where(images[c].notna(), None) for c in ("subject", "_pixels")
        ]
        return images.assign(_person=linked_groups(*(key.tolist() for key in keys)))

    def tested(self, result: Result) -> pd.DataFrame:
        """The predictions, with `person` and whether each is `right`."""
        table = result.predictions
        person = self.images["_person"].loc[table.file].to_numpy()
        return table.assign(person=person, right=table.truth == table.predicted)

    def of_target(self, target: str) -> list[Result]:
        return [result for result in self.results if result.target == target]
