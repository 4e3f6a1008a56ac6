"""A classifier stage's answers for the test images of every fold, with their labels."""

from collections import defaultdict

import numpy as np
import pandas as pd

from facegender.files.packs import read_arrays_under
from facegender.files.parquet import read_arrays, read_notes
from facegender.numerics.arrays import Array
from facegender.reports.study import Remarks

FROM_SPLITS = ("file", "subject", "person", "group", "fold")


def read_predictions(stage: str, splits: str) -> tuple[pd.DataFrame, Remarks]:
    role, rows, *columns = read_arrays(splits, "role", "row", *FROM_SPLITS, "label")
    left_out = read_left_out(stage)
    is_tested = (role == "test") & ~np.isin(rows, left_out)
    names = (*FROM_SPLITS, "truth")
    tested = {name: column[is_tested] for name, column in zip(names, columns, strict=True)}

    by_fold = defaultdict(list)
    for key, values in read_arrays_under(stage, "fold").items():  # stored in the folds' order
        by_fold[key.partition("/")[2]].append(values)
    answers = {name: np.concatenate(parts) for name, parts in by_fold.items()}
    answers["predicted"] = np.array(read_notes(splits)["classes"], object)[answers["predicted"]]
    strangers = answers.pop("strangers", np.empty(0, bool))
    has_threshold = bool(read_arrays_under(stage, "gate/has_threshold").get("_", True))
    remarks = Remarks(len(left_out), len(strangers), int(strangers.sum()), has_threshold)
    return pd.DataFrame(tested | answers), remarks


def read_left_out(stage: str) -> Array:
    """The rows that a stage did not use, because its network was trained on them."""
    return read_arrays_under(stage, "left_out")[""]
