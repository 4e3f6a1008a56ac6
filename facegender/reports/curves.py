"""A method's behaviour in detail. Each function makes one table from its test predictions."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.metrics import auc, roc_curve

CURVE_POINTS = 400


def confusion(tested: pd.DataFrame) -> pd.DataFrame:
    return tested.groupby(["truth", "predicted"]).size().reset_index(name="count")


def recall(tested: pd.DataFrame) -> pd.DataFrame:
    return tested.groupby("truth").right.agg(count="size", recall="mean").reset_index()


def roc(tested: pd.DataFrame) -> pd.DataFrame:
    """For two classes. The positive one is the second in alphabetical order."""
    table = pd.DataFrame(columns=["positive", "false_positive_rate", "true_positive_rate", "auc"])
    if tested.score.isna().any() or tested.truth.nunique() != 2:
        return table
    positive = tested.truth.max()
    false_rate, true_rate, _ = roc_curve(
        tested.truth == positive, tested.score, drop_intermediate=False
    )
    kept = np.unique(np.linspace(0, len(true_rate) - 1, CURVE_POINTS).round().astype(int))
    columns = (positive, false_rate[kept], true_rate[kept], auc(false_rate, true_rate))
    return pd.DataFrame(dict(zip(table.columns, columns, strict=True)))


def cumulative_match(tested: pd.DataFrame) -> pd.DataFrame:
    last = min(tested.truth.nunique(), 20) if tested["rank"].notna().all() else 0
    ranks = np.arange(1, last + 1)
    return pd.DataFrame(
        {"rank": ranks, "rate": [(tested["rank"] <= rank).mean() for rank in ranks]}
    )


def reliability(tested: pd.DataFrame) -> pd.DataFrame:
    """Accuracy against confidence, in up to ten bins of equal size."""
    tested = tested.dropna(subset="confidence")
    bins = min(max(len(tested) // 40, 1), 10)
    place = (tested.confidence.rank(method="min") - 1) * bins // len(tested)
    return (
        tested.groupby(place)
        .agg(confidence=("confidence", "mean"), accuracy=("right", "mean"), count=("right", "size"))
        .reset_index(drop=True)
    )


def coverage(tested: pd.DataFrame) -> pd.DataFrame:
    """Accuracy on the faces of at least each confidence."""
    tested = tested.dropna(subset="confidence")
    limits = tested.confidence.quantile(np.linspace(0, 0.95, 39), "lower").dropna().unique()
    right, confidence = tested.right.to_numpy(), tested.confidence.to_numpy()
    rows = [
        (limit, np.mean(confidence >= limit), right[confidence >= limit].mean()) for limit in limits
    ]
    return pd.DataFrame(rows, columns=["least_confidence", "coverage", "accuracy"])


CURVES: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
    curve.__name__: curve
    for curve in (confusion, recall, roc, cumulative_match, reliability, coverage)
}
