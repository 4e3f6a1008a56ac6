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
    """What one fit may learn from. Only the rows in `train` shape it.

    `branches` gives the features of all rows. For an inner split's number, supervised projections
    are that split's own. `y` numbers the classes from 0.
    """

    branches: Callable[[int | None], list[Matrix]]
    y: Array
    groups: Array
    train: Array
    inner: list[Split]
    is_supervised: bool = False  # a projection has seen the labels of `train`
    probes: Array | None = None  # test rows, to be scored by the inner fits that lack their class


class HeldOut(NamedTuple):
    """Rows as inner fits scored them. A class that a fit was not trained on has -inf."""

    rows: Array
    scores: Array

    def are_strangers(self, y: Array) -> Array:
        return np.asarray(np.isneginf(self.scores[np.arange(len(self.rows)), y[self.rows]]))


class Fit(NamedTuple):
    classifier: Classifier
    decision: Decision
    held_out: HeldOut  # training rows
    probed: HeldOut  # the lesson's probes, which nothing is fitted to


def fit_classifier(classifier: Classifier, decision: Decision, lesson: Lesson) -> Fit:
    y, train = lesson.y, lesson.train
    training = _take(lesson.branches(None), train)
    if lesson.is_supervised:  # leaving a row out in closed form cannot make a projection forget it
        candidates = classifier.grid(training)
    else:
        candidates = classifier.candidates(training, y[train], lesson.groups[train])
    few = max(INNER_KERNEL_ROWS, INNER_ROWS_A_CLASS * int(y[train].max() + 1))

    @cache
    def tried(number: int, is_thinned: bool) -> tuple[HeldOut, HeldOut]:
        rows, scores = _inner_scores(candidates[number], lesson, few if is_thinned else len(train))
        is_own = np.isin(rows, train)
        return HeldOut(rows[is_own], scores[is_own]), HeldOut(rows[~is_own], scores[~is_own])

    def merit(number: int) -> float:
        rows, scores = tried(number, classifier.uses_kernel)[0]
        return _separation(scores, y[rows])

    best = max(range(len(candidates)), key=merit) if len(candidates) > 1 else 0
    fitted = replace(candidates[best]).fit(training, y[train])
    held_out, probed = tried(best, classifier.is_cubic)
    return Fit(fitted, replace(decision).fit(held_out.scores, y[held_out.rows]), held_out, probed)


def _inner_scores(classifier: Classifier, lesson: Lesson, most_rows: int) -> HeldOut:
    y, probes = lesson.y, lesson.train[:0] if lesson.probes is None else lesson.probes
    tested, tables = [probes[:0]], [np.empty((0, y[lesson.train].max() + 1))]
    for number, split in enumerate(lesson.inner):
        features = lesson.branches(number)
        rows = split.train[stratified_sample(y[split.train], most_rows, np.random.default_rng(0))]
        fitted = replace(classifier).fit(_take(features, rows), y[rows])
        for some in filter(len, (split.test, probes[~np.isin(y[probes], y[rows])])):
            tested.append(some)
            tables.append(np.full((len(some), tables[0].shape[1]), -np.inf))
            tables[-1][:, fitted.classes_] = fitted.scores(_take(features, some))
    return HeldOut(np.concatenate(tested), np.concatenate(tables))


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
