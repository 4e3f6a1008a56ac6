"""The base of all projections."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from facegender.numerics.arrays import Array
from facegender.numerics.matrix import Matrix, project
from facegender.numerics.step import Step


@dataclass
class Projection(Step):
    """Learns `mean_` (d,) and `axes_` (d, k), and maps x to (x - mean_) · axes_."""

    supervised: ClassVar[bool] = True

    def fit(self, features: Array | Matrix, y: Array | None = None) -> Self:
        """`features` is (n, d); `y` holds a label for each row."""
        rows = Matrix.of(features)
        if y is None and self.supervised:
            raise ValueError(f"{type(self).__name__} needs labels")
        codes = np.unique(np.zeros(len(rows)) if y is None else y, return_inverse=True)[1]
        self.mean_, _ = rows.moments
        self.axes_ = np.ascontiguousarray(self._axes(rows, codes), self.mean_.dtype)
        return self

    def transform(self, features: Array | Matrix) -> Array:
        return project(Matrix.of(features), self.axes_, self.mean_)

    def fit_transform(self, features: Array | Matrix, y: Array | None = None) -> Array:
        return self.fit(features, y).transform(features)

    def _axes(self, rows: Matrix, y: Array) -> Array:
        raise NotImplementedError
