"""Which faces the network trains on, and which only judge its checkpoints."""

import re
from collections.abc import Sequence

import numpy as np

from facegender.errors import InputError
from facegender.learning.folds import Split, most_folds, stratified_folds
from facegender.learning.people import people_of
from facegender.learning.samples import Sample
from facegender.network.lessons import UNLABELLED, Labelling
from facegender.numerics.arrays import Array

LEAST_TRAINED = 8
OPINION_FOLDS = 5


def train_and_held_back(samples: Sequence[Sample], pattern: str | None, seed: int) -> Split:
    """Whole people are held back. Test images and their copies have no part in either."""
    tested = {sample.photo for sample in samples if sample.split == "test"}
    is_usable = np.array([sample.photo not in tested for sample in samples], bool)
    if is_usable.sum() < LEAST_TRAINED:
        raise InputError(
            f"a network needs at least {LEAST_TRAINED} faces that are not test images, and there "
            f"are {is_usable.sum()}"
        )
    rows, people = np.flatnonzero(is_usable), people_of(samples).numbers[is_usable]
    if pattern is None:
        one_class, random = np.zeros(len(rows), int), np.random.default_rng(seed)
        is_held_back = stratified_folds(one_class, people, 10, random) == 0
    else:
        matches = [bool(re.search(pattern, samples[row].file)) for row in rows.tolist()]
        is_held_back = np.isin(people, people[matches])
    if not is_held_back.any() or (~is_held_back).sum() < LEAST_TRAINED / 2:
        raise InputError(
            f"training.held_back: {is_held_back.sum()} of the {len(rows)} faces would be held "
            "back, as each person's stay together. Some must be, and most must not"
        )
    return Split(rows[~is_held_back], rows[is_held_back])


def opinion_folds(labelling: Labelling, train: Array, people: Array) -> tuple[Array, Array]:
    """The labelled training rows, and a fold for each, in which teachers give their opinion."""
    rows = train[labelling.y[train] != UNLABELLED]
    y, people = labelling.y[rows], people[rows]
    if most_folds(y, people) < OPINION_FOLDS:
        raise InputError(
            f"training.second_teacher needs {OPINION_FOLDS} people with each of two values of "
            f"{labelling.column!r}"
        )
    return rows, stratified_folds(y, people, OPINION_FOLDS, np.random.default_rng(0))
