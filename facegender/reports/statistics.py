"""Intervals and tests that take people, not images, as the independent units.

Each reads a table of answers with `truth`, `right`, and the `person` and `group` of the splits.
"""

import numpy as np
import pandas as pd

from facegender.learning.target import Target
from facegender.numerics.arrays import Array

DRAWS = 4000

Interval = tuple[float, float]


def accuracy_interval(tested: pd.DataFrame, target: Target) -> Interval:
    weight = len(tested) / len(pd.unique(_units(tested, target)))
    return _widest(tested, tested.right.to_numpy(float), np.ones(len(tested)), (weight, 0, 1))


def balanced_interval(tested: pd.DataFrame, target: Target) -> Interval:
    """For the mean recall. The imagined unit joins the label that has the fewest real ones."""
    y, right = pd.factorize(tested.truth)[0], tested.right.to_numpy(float)
    sizes = np.bincount(y)
    recalls = np.bincount(y, right) / sizes
    units = pd.Series(_units(tested, target)).groupby(y).nunique().to_numpy()
    # Unless the labels are themselves a sample of people, how often each is drawn must not matter.
    shifts = (recalls.mean() - recalls) * (not target.has_strangers)
    rarest = units.argmin()
    imagined = (1 / units[rarest], shifts[rarest], 1 + shifts[rarest])
    return _widest(tested, right + shifts[y], 1 / sizes[y], imagined)


def paired_p_value(first: pd.DataFrame, second: pd.DataFrame) -> float:
    """Two-sided, for equal balanced accuracy: each person's answers are swapped at random."""
    weights = 1 / first.groupby("truth").truth.transform("size").to_numpy()
    gains = (first.right.to_numpy(int) - second.right.to_numpy(int)) * weights
    by_person = np.bincount(pd.factorize(first.person)[0], gains)
    sizes, counts = np.unique(np.abs(by_person), return_counts=True)
    plus = np.random.default_rng(0).binomial(counts, 0.5, (5 * DRAWS, len(counts)))
    as_large = np.abs((2 * plus - counts) @ sizes) >= abs(by_person.sum()) - 1e-12
    return float((as_large.sum() + 1) / (len(as_large) + 1))


def _units(tested: pd.DataFrame, target: Target) -> Array:
    """What one more case would be: a new photo where the labels are people, else a new person."""
    return (tested.group if target.has_strangers else tested.person).to_numpy()


def _widest(
    tested: pd.DataFrame, values: Array, weights: Array, imagined: tuple[float, float, float]
) -> Interval:
    """Over people, and over groups where those are smaller."""
    people, groups = pd.factorize(tested.person)[0], pd.factorize(tested.group)[0]
    levels = [people] if groups.max() == people.max() else [people, groups]
    lows, highs = zip(*(_bootstrap(u, values, weights, imagined) for u in levels), strict=True)
    return max(min(lows), 0.0), min(max(highs), 1.0)


def _bootstrap(
    units: Array, values: Array, weights: Array, imagined: tuple[float, float, float]
) -> Interval:
    """The 95% interval of a weighted mean, by the Bayesian bootstrap of units (Rubin 1981).

    One more unit is `imagined`: its weight, its value for the lower end and that for the upper. So
    flawless answers claim no certainty, and single answers get Clopper and Pearson's interval.
    """
    # Equal units are drawn together. A pair of sums sorts far faster as one complex number.
    sums = np.bincount(units, weights * values) + 1j * np.bincount(units, weights)
    pairs, counts = np.unique(sums, return_counts=True)
    kinds = np.column_stack([pairs.real, pairs.imag])
    random = np.random.default_rng(0)
    total, weight = (random.standard_gamma(counts, (DRAWS, len(counts))) @ kinds).T
    extra = imagined[0] * -np.log((np.arange(DRAWS) + 0.5) / DRAWS)  # evenly spread exponentials
    low, high = (
        float(np.quantile((total + value * extra) / (weight + extra), share))
        for value, share in zip(imagined[1:], (0.025, 0.975), strict=True)
    )
    return low, high
