"""The nearest training sample."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from facegender.classifiers.classifier import Classifier
from facegender.numerics.arrays import Array
from facegender.numerics.matrix import Joined, Matrix


@dataclass
class NearestSample(Classifier):
    """A class scores minus the Euclidean distance to its nearest training sample."""

    has_steady_scale: ClassVar[bool] = False

    def _fit(self, branches: list[Matrix], y: Array, chosen: Self) -> None:
        self.samples_, self.labels_ = self._joined(branches)[:], y

    def _scores(self, rows: Joined) -> Array:
        from scipy.spatial import KDTree

        queries = rows[:]
        trees = (KDTree(self.samples_[self.labels_ == c]) for c in range(len(self.classes_)))
        return -np.column_stack([tree.query(queries)[0] for tree in trees])
