"""Intervals and tests that take people, not images, as the independent units."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from facegender.numerics.arrays import Array

DRAWS = 2000
Z95 = 1.959964


def bootstrap(sums: Array, statistic: Callable[[Array], Array]) -> tuple[float, float]:
    """The 95% interval of a statistic of column totals, over resamples of the rows of `sums`.

    People with equal rows are drawn together, so the cost hardly grows with their number.
    """
    kinds, counts = np.unique(sums, axis=0, return_counts=True)
    drawn = np.random.default_rng(0).multinomial(len(sums), counts / len(sums), DRAWS)
    low, high = np.quantile(statistic(drawn @ kinds.astype(float)), [0.025, 0.975])
    return float(low), float(high)


def wilson(share: float, count: int) -> tuple[float, float]:
    """Wilson's 95% interval for a share of `count` independent trials."""
    pull = Z95**2 / count
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return max((share + pull / 2 - half) / (1 + pull), 0), min(
        (share + pull / 2 + half) / (1 + pull), 1
    )


def accuracy_interval(tested: pd.DataFrame) -> tuple[float, float]:
    """From columns `right`, `person` and `file`."""
    person = pd.factorize(tested.person)[0]
    sums = np.column_stack([np.bincount(person, tested.right), np.bincount(person)])
    interval = bootstrap(sums, lambda totals: totals[:, 0] / totals[:, 1])
    return _no_narrower_than_wilson(interval, tested.right.mean(), tested.file.nunique())


def balanced_interval(tested: pd.DataFrame, target: str) -> tuple[float, float]:
    """The same for the mean recall of the classes in `truth`."""
    y, classes = pd.factorize(tested.truth)
    recalls = np.bincount(y, tested.right) / np.bincount(y)
    if target == "identity":  # each person is a class
        interval = bootstrap(recalls[:, None], lambda totals: totals[:, 0] / len(classes))
    else:
        person = pd.factorize(tested.person)[0]
        cell, shape = person * len(classes) + y, (person.max() + 1, len(classes))
        counts = (np.bincount(cell, w, shape[0] * shape[1]) for w in (tested.right, None))
        sums = np.hstack([count.reshape(shape) for count in counts])

        def mean_recall(totals: Array) -> Array:
            right, count = np.split(totals, 2, axis=1)
            return np.asarray((right / np.maximum(count, 1)).sum(1) / (count > 0).sum(1))

        interval = bootstrap(sums, mean_recall)
    return _no_narrower_than_wilson(interval, recalls.mean(), tested.file.nunique())


def paired_p_value(first: pd.DataFrame, second: pd.DataFrame) -> float:
    """Two-sided, for equal balanced accuracy: each person's answers are swapped at random."""
    weights = 1 / first.groupby("truth").truth.transform("size").to_numpy()
    gains = (first.right.to_numpy(int) - second.right.to_numpy(int)) * weights
    by_person = np.bincount(pd.factorize(first.person)[0], gains)
    sizes, counts = np.unique(np.abs(by_person), return_counts=True)
    plus = np.random.default_rng(0).binomial(counts, 0.5, (10 * DRAWS, len(counts)))
    as_large = np.abs((2 * plus - counts) @ sizes) >= abs(by_person.sum()) - 1e-12
    return float((as_large.sum() + 1) / (len(as_large) + 1))


def _no_narrower_than_wilson(
    interval: tuple[float, float], share: float, images: int
) -> tuple[float, float]:
    """A bootstrap of flawless answers has no width, which would claim certainty."""
    low, high = wilson(share, images)
    return min(interval[0], low), max(interval[1], high)
