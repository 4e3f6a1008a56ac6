"""Fitting a classifier and its decision on one training set, with the help of inner folds."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from facegender.classifiers.classifier import Classifier
from facegender.learning.decision import Decision
from facegender.learning.folds import Split, stratified_sample
from facegender.numerics.arrays import Array
from facegender.numerics.matrix import Matrix

# A kernel costs the cube of its rows, and is calibrated about as well on this many.
INNER_KERNEL_ROWS = 4000
INNER_ROWS_A_CLASS = 20

# The branches of all rows. For an inner split's number, supervised projections are that split's.
Branches = Callable[[int | None], list[Matrix]]


def fit_classifier(
    classifier: Classifier,
    decision: Decision,
    branches: Branches,
    y: Array,
    groups: Array,
    train: Array,
    inner: list[Split],
) -> tuple[Classifier, Decision]:
    """Only the rows in `train` are read. `y` numbers the classes from 0."""
    training = _take(branches(None), train)
    candidates = classifier.candidates(training, y[train], groups[train])
    held_out = np.concatenate([np.empty(0, int), *(y[split.test] for split in inner)])
    scores = np.full((len(candidates), len(held_out), y[train].max() + 1), -np.inf)
    start = 0
    for number, split in enumerate(inner):
        features, rows = branches(number), split.train
        if classifier.uses_kernel:
            most = max(INNER_KERNEL_ROWS, INNER_ROWS_A_CLASS * scores.shape[2])
            rows = rows[stratified_sample(y[rows], most, np.random.default_rng(0))]
        seen, unseen = _take(features, rows), _take(features, split.test)
        for candidate, table in zip(candidates, scores, strict=True):
            fitted = replace(candidate).fit(seen, y[rows])
            table[start : start + len(split.test), fitted.classes_] = fitted.scores(unseen)
        start += len(split.test)

    best = int(np.argmax([_separation(table, held_out) for table in scores]))
    fitted = replace(candidates[best]).fit(training, y[train])
    return fitted, replace(decision).fit(scores[best], held_out)


def _take(branches: list[Matrix], rows: Array) -> list[Matrix]:
    return [branch.take(rows) for branch in branches]


def _separation(scores: Array, y: Array) -> float:
    """The true class's mean lead, in standard deviations: steadier than a count of errors."""
    is_true = y[:, None] == np.arange(scores.shape[1])
    leads = scores[is_true] - np.where(is_true, -np.inf, scores).max(1)
    by_class = [leads[np.isfinite(leads) & (y == label)] for label in np.unique(y)]
    by_class = [part for part in by_class if len(part)]
    if not by_class:
        return 0.0
    spread = np.concatenate([part - part.mean() for part in by_class]).std()
    return float(np.mean([part.mean() for part in by_class]) / (spread + 1e-9))
