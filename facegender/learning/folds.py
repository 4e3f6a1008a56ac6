"""Which rows train and which test. Rows of one group always stay on one side."""

import heapq
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from facegender.numerics.arrays import Array

INNER_FOLDS = 5
ENOUGH_HELD_OUT = 1500  # pins an accuracy to about one point
MOST_INNER_ROWS = 20_000


@dataclass(frozen=True)
class Split:
    """Ascending row numbers."""

    train: Array
    test: Array


def most_folds(y: Array, groups: Array) -> int:
    """The most folds that can each test two classes. Rarer classes are missing from some."""
    span = groups.max() + 1
    groups_of_each_class = np.bincount(np.unique(y * span + groups) // span)
    return int(np.sort(groups_of_each_class)[-2])


def stratified_folds(y: Array, groups: Array, count: int, random: np.random.Generator) -> Array:
    """A fold number for each row. Groups, largest first, join the fold poorest in their class.

    scikit-learn's StratifiedGroupKFold takes about 300 times as long, and every fit draws folds.
    """
    folds = np.empty(groups.max() + 1, int)
    totals = [0] * count
    for members in _groups_by_class(y, groups, random):
        loads = [(0, total, fold) for fold, total in enumerate(totals)]
        heapq.heapify(loads)
        # Sizes count only by their power of two, so that the seed has a say among similar groups.
        for group, size in sorted(members, key=lambda member: -member[1].bit_length()):
            load, _, fold = loads[0]
            folds[group] = fold
            totals[fold] += size
            heapq.heapreplace(loads, (load + size, totals[fold], fold))
    return folds[groups]


def draw_per_class(y: Array, groups: Array, size: int, random: np.random.Generator) -> Array:
    """A mask of `size` random training rows a class, which always leaves a group to test."""
    chosen = []
    for members in _groups_by_class(y, groups, random):
        taken: list[int] = []
        room = size
        for group, rows in members:
            if rows <= room and len(taken) < len(members) - 1:
                taken.append(group)
                room -= rows
        chosen += taken or [members[0][0]]
    return np.isin(groups, chosen)


def stratified_sample(y: Array, size: int, random: np.random.Generator) -> Array:
    """`size` ascending rows with the classes in proportion, and at least one of each.

    Under one seed, a larger sample contains a smaller one.
    """
    place = np.empty(len(y))
    for label in np.unique(y):
        rows = random.permutation(np.flatnonzero(y == label))
        place[rows] = np.arange(len(rows)) / len(rows)
    return np.sort(np.argsort(place, kind="stable")[: max(size, len(np.unique(y)))])


def inner_splits(train: Array, y: Array, groups: Array, open_set: bool = False) -> list[Split]:
    """Splits of the training rows alone, to choose settings and calibrate on.

    With `open_set`, each also holds out a fifth of the classes whole, as strangers.
    """
    random = np.random.default_rng(0)
    y = y[train]
    count = max(INNER_FOLDS, len(train) // (2 * ENOUGH_HELD_OUT))
    if not open_set:  # a fold that holds out none of a class would shift the threshold
        count = min(count, max(most_folds(y, groups[train]), 2))
    folds = stratified_folds(y, groups[train], count, random)
    turn_as_stranger = random.permutation(y.max() + 1)[y] % count
    splits: list[Split] = []
    for fold in range(count):
        held_out = (folds == fold) | (open_set & (turn_as_stranger == fold))
        kept = np.flatnonzero(~held_out)
        if not held_out.any() or len(np.unique(y[kept])) < 2:
            continue
        kept = kept[stratified_sample(y[kept], MOST_INNER_ROWS, random)]
        splits.append(Split(train[kept], train[held_out]))
        if sum(len(split.test) for split in splits) >= ENOUGH_HELD_OUT:
            break
    return splits


def _groups_by_class(
    y: Array, groups: Array, random: np.random.Generator
) -> list[list[tuple[int, int]]]:
    """(group, size) pairs in random order. A group of mixed labels counts for its rarest class."""
    rarest_first = np.argsort(np.bincount(y)[y], kind="stable")
    names, first, sizes = np.unique(groups[rarest_first], return_index=True, return_counts=True)
    members = defaultdict(list)
    table = np.column_stack([y[rarest_first[first]], names, sizes])
    for label, group, size in random.permutation(table).tolist():
        members[label].append((group, size))
    return [members[label] for label in sorted(members)]
