"""Orthogonal linear discriminant analysis."""

from dataclasses import dataclass

import numpy as np

from facegender.numerics.arrays import Array
from facegender.numerics.matrix import Matrix
from facegender.projections.lda import discriminants
from facegender.projections.projection import Projection


@dataclass
class Olda(Projection):
    """G = Q, where W·L = Q·R: the discriminant subspace, with GᵀG = I.

    `eigenvalues_` are those of St⁻¹·Sb.
    """

    def _axes(self, rows: Matrix, y: Array) -> Array:
        directions, self.eigenvalues_ = discriminants(rows, y, self.mean_)
        return np.linalg.qr(directions).Q
