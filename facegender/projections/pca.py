"""Principal component analysis."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from facegender.errors import InputError
from facegender.numerics.arrays import Array
from facegender.numerics.matrix import Matrix, Rows, scatter
from facegender.numerics.step import Auto, Count
from facegender.projections.projection import Projection


def principal_axes(rows: Rows, mean: Array, most: int | None = None) -> tuple[Array, Array]:
    """U (d, k) and Σ² (k,) of the reduced SVD Ht = U·Σ·Vᵀ of the centred data, largest first.

    It decomposes the smaller of the scatter matrix and the Gram matrix.
    """
    if len(rows) >= rows.width:
        squares, axes = _eigenpairs(scatter(rows, mean).astype(mean.dtype), most)
    else:
        centred = rows[:] - mean
        squares, mixes = _eigenpairs(centred @ centred.T, most)
        axes = centred.T @ (mixes / np.sqrt(squares))
    # The sign of an axis is arbitrary: fix it, so that pictures and files are comparable.
    largest = axes[np.abs(axes).argmax(0), np.arange(len(squares))]
    return axes * np.sign(largest), squares


def _eigenpairs(symmetric: Array, most: int | None) -> tuple[Array, Array]:
    """The largest eigenvalues that stand above rounding error, with their vectors."""
    from scipy.linalg import eigh

    values, vectors = eigh(symmetric.T, driver="evd", overwrite_a=True, check_finite=False)
    values, vectors = values[::-1][:most], vectors[:, ::-1][:, :most]
    real = values > values[0] * 20 * np.finfo(values.dtype).eps
    if not real.any():
        raise InputError("the training images all look the same, so nothing can be learned")
    return values[real], vectors[:, real]


@dataclass
class Pca(Projection):
    """Keep the `components` directions of most variance, or all that the data has if fewer.

    `auto` is a quarter of the training images, at most 300: with more, LDA learns their noise.
    `eigenvalues_` are those of the covariance matrix.
    """

    components: Count | Auto = "auto"

    supervised: ClassVar[bool] = False

    def chosen(self) -> dict[str, Any]:
        return {"components": self.axes_.shape[1]}

    def _axes(self, rows: Matrix, y: Array) -> Array:
        auto = min(max(len(rows) // 4, 5), 300)
        count = auto if self.components == "auto" else self.components
        axes, squares = principal_axes(rows, self.mean_, count)
        self.eigenvalues_ = squares / max(len(rows) - 1, 1)
        return axes
