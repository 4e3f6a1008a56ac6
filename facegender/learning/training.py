"""Fitting a classifier and its decision on one training set, with the help of inner folds."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from facegender.classifiers.classifier import Classifier
from facegender.learning.decision import Decision
from facegender.learning.folds import Split, stratified_sample
from facegender.numerics.arrays import Array
from facegender.numerics.matrix import Matrix

# A kernel costs the cube of its rows, and is tuned about as well on this many.
INNER_KERNEL_ROWS = 4000
INNER_ROWS_A_CLASS = 20


class Lesson(NamedTuple):
    """What one fit may learn from. Only the rows in `train` are read.

    `branches` gives the features of all rows. For an inner split's number, supervised projections
    are that split's own. `y` numbers the classes from 0.
    """

    branches: Callable[[int | None], list[Matrix]]
    y: Array
    groups: Array
    train: Array
    inner: list[Split]
    is_supervised: bool = False  # a projection has seen the labels of `train`


def fit_classifier(
    classifier: Classifier, decision: Decision, lesson: Lesson
) -> tuple[Classifier, Decision]:
    y, train = lesson.y, lesson.train
    training = _take(lesson.branches(None), train)
    if lesson.is_supervised:  # leaving a row out in closed form cannot make a projection forget it
        candidates = classifier.grid(training)
    else:
        candidates = classifier.candidates(training, y[train], lesson.groups[train])
    held_out = np.concatenate([np.empty(0, int), *(y[split.test] for split in lesson.inner)])
    few = max(INNER_KERNEL_ROWS, INNER_ROWS_A_CLASS * int(y[train].max() + 1))

    @cache
    def scores(number: int, is_thinned: bool) -> Array:
        return _held_out_scores(candidates[number], lesson, few if is_thinned else len(train))

    def merit(number: int) -> float:
        return _separation(scores(number, classifier.uses_kernel), held_out)

    best = max(range(len(candidates)), key=merit) if len(candidates) > 1 else 0
    fitted = replace(candidates[best]).fit(training, y[train])
    return fitted, replace(decision).fit(scores(best, classifier.is_cubic), held_out)


def _held_out_scores(classifier: Classifier, lesson: Lesson, most_rows: int) -> Array:
    """For the test rows of each inner split in turn. A class that was not trained on has -inf."""
    y = lesson.y
    tables = [np.empty((0, y[lesson.train].max() + 1))]
    for number, split in enumerate(lesson.inner):
        features = lesson.branches(number)
        rows = split.train[stratified_sample(y[split.train], most_rows, np.random.default_rng(0))]
        fitted = replace(classifier).fit(_take(features, rows), y[rows])
        tables.append(np.full((len(split.test), tables[0].shape[1]), -np.inf))
        tables[-1][:, fitted.classes_] = fitted.scores(_take(features, split.test))
    return np.concatenate(tables)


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
