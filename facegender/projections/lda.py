"""Fisher's linear discriminant analysis."""

from dataclasses import dataclass

import numpy as np

from facegender.numerics.arrays import Array
from facegender.numerics.matrix import Matrix, class_sums
from facegender.projections.pca import principal_axes
from facegender.projections.projection import Projection


def discriminants(rows: Matrix, y: Array, mean: Array) -> tuple[Array, Array]:
    """W·L and the eigenvalues μ of Wᵀ·Sb·W, where W = U·Σ⁻¹ whitens the total scatter St.

    These are the eigenvectors of Sw⁻¹·Sb too, since St = Sw + Sb, but Sw may be singular.
    """
    axes, squares = principal_axes(rows, mean)
    whitening = axes / np.sqrt(squares)
    between = class_sums(rows, y, mean) / np.sqrt(np.bincount(y))[:, None]  # Sb = Hbᵀ·Hb
    _, singular, directions = np.linalg.svd(between @ whitening, full_matrices=False)
    rank = min(y.max(), np.count_nonzero(singular >= 1e-4 * singular[0]))
    return whitening @ directions[:rank].T, singular[:rank] ** 2


@dataclass
class Lda(Projection):
    """Up to classes - 1 directions, each scaled to unit variance within the classes.

    `eigenvalues_` are those of Sw⁻¹·Sb, up to about 1,000.
    """

    def _axes(self, rows: Matrix, y: Array) -> Array:
        directions, between_share = discriminants(rows, y, self.mean_)
        within_share = np.maximum(1 - between_share, 1e-3)  # zero where Sw is singular
        self.eigenvalues_ = between_share / within_share
        return np.asarray(directions * np.sqrt(len(rows) / within_share))
