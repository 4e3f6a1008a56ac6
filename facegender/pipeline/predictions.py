"""A classifier stage's answers for the test images of every fold, with their labels."""

import numpy as np

from facegender.files.packs import read_arrays_under
from facegender.files.parquet import read_arrays, read_notes
from facegender.numerics.arrays import Array

FROM_SPLITS = ("file", "subject", "person", "group", "fold")


def read_predictions(stage: str, splits: str) -> dict[str, Array]:
    role, *columns = read_arrays(splits, "role", *FROM_SPLITS, "label")
    names = (*FROM_SPLITS, "truth")
    tested = {name: column[role == "test"] for name, column in zip(names, columns, strict=True)}
    stored = read_arrays_under(stage, "fold")
    answers = {
        name: np.concatenate([stored[f"{k}/{name}"] for k in range(tested["fold"].max() + 1)])
        for name in ("predicted", "confidence", "rank", "score")
    }
    answers["predicted"] = np.array(read_notes(splits)["classes"], object)[answers["predicted"]]
    return tested | answers
