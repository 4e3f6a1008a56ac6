"""Matching a face's embedding with the mean of each person's."""

import numpy as np

from facegender.learning.folds import Split
from facegender.learning.strangers import Strangers
from facegender.numerics.arrays import Array
from facegender.numerics.matrix import Matrix, class_sums, unit_rows

RESEMBLING = 0.25  # of the other faces: the strangers in an album tend to look like its people


def mean_embeddings(rows: Matrix, y: Array) -> Array:
    """(people, d), each of unit length."""
    return unit_rows(class_sums(rows, y)).astype(np.float32)


def cosines(rows: Matrix, means: Array) -> Array:
    return np.asarray(unit_rows(rows[:]) @ means.T)


def best_among_the_rest(rows: Matrix, y: Array, means: Array) -> Array:
    """Each face's best match, were its own person a stranger."""
    table = cosines(rows, means)
    table[np.arange(len(y)), y] = -np.inf
    return np.asarray(table.max(1))


def own_matches(rows: Matrix, y: Array, inner: list[Split]) -> Array:
    """Of each held-out face with its own person's other photos."""
    parts = [np.empty(0)]
    for split in inner:
        test = split.test[np.isin(y[split.test], y[split.train])]
        means = mean_embeddings(rows.take(split.train), y[split.train])
        parts.append(np.einsum("ij,ij->i", unit_rows(rows.take(test)[:]), means[y[test]]))
    return np.concatenate(parts)


def strangers_among(others: Array, means: Array) -> Strangers:
    """From the embeddings of other faces."""
    table = cosines(Matrix.of(others), means)
    resembling = np.argsort(-table.mean(1))[: int(RESEMBLING * len(others)) + 1]
    return Strangers.of(table[resembling].max(1))
