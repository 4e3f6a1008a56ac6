"""Ridge regression onto the vertices of a simplex, matched by K-L divergence."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from facegender.classifiers.classifier import Classifier, scaling
from facegender.classifiers.leave_out import (
    centred_indicators,
    left_out_residuals,
    misfit,
    tuning_rows,
)
from facegender.numerics.arrays import Array
from facegender.numerics.matrix import (
    Joined,
    Matrix,
    class_sums,
    project,
    scatter,
    squared_distances,
)
from facegender.numerics.step import Auto, Positive
from facegender.projections.pca import principal_axes

SHIFT = 100.0
PENALTIES = np.logspace(-2, 2, 9)


def simplex(classes: int, embedded: bool) -> Array:
    """The vertices of a regular simplex of radius 1 about the origin, one a row.

    In the paper they have m - 1 coordinates. Embedded they have m, which sum to 0, so that
    scaling a shifted point to sum 1 discards nothing.
    """
    cosines = (classes * np.eye(classes) - 1) / (classes - 1)
    if embedded:
        return np.asarray(cosines * np.sqrt((classes - 1) / classes))
    first = np.linalg.cholesky(cosines[:-1, :-1])
    return np.vstack([first, -first.sum(0)])


def kl_divergences(points: Array, targets: Array) -> Array:
    """(n, m) divergences Σ p·log(p/q), with each point p and target q scaled to sum 1."""
    p = np.maximum(points, 1e-12)
    p /= p.sum(1, keepdims=True)
    q = targets / targets.sum(1, keepdims=True)
    return np.asarray((p * np.log(p)).sum(1, keepdims=True) - p @ np.log(q).T)


def left_out_by_penalty(
    rows: Joined, targets: Array, groups: Array, penalties: Array
) -> list[Array]:
    """Leave-group-out residuals for each λ, from one decomposition of the centred `rows`."""
    axes, squares = principal_axes(rows, np.zeros_like(rows.centre))
    left = project(rows, axes).astype(np.float64) / np.sqrt(squares)
    intercept = np.full((len(rows), 1), len(rows) ** -0.5)

    def residuals(penalty: float) -> Array:
        hat = np.hstack([left * np.sqrt(squares / (squares + penalty)), intercept])  # H = hat·hatᵀ
        return left_out_residuals(
            targets - hat @ (hat.T @ targets),
            lambda g: np.eye(g.shape[1]) - hat[g] @ hat[g].mT,
            groups,
        )

    return [residuals(penalty) for penalty in penalties]


@dataclass
class SimplexRidge(Classifier):
    """Minimises ‖Y - WᵀX‖² + λ‖W‖², with a free intercept. `penalty` is λ.

    With two classes the simplex is always embedded: the paper's has a single coordinate, which is
    1 for every point once it is scaled to sum 1.
    """

    penalty: Positive | Auto = "auto"
    distance: Literal["kl", "euclidean"] = "kl"
    simplex: Literal["embedded", "paper"] = "embedded"

    def candidates(self, branches: list[Matrix], y: Array, groups: Array) -> list[Self]:
        weighted = super().grid(branches)
        if self.penalty != "auto":
            return weighted
        rows = tuning_rows(y)
        sample = [branch.take(rows) for branch in branches]
        targets = centred_indicators(y[rows])

        def tuned(candidate: Self) -> Self:
            joined = Joined(sample, *scaling(sample, np.asarray(candidate.weights)))
            errors = left_out_by_penalty(joined, targets, groups[rows], PENALTIES)
            best = np.argmin([misfit(targets, residuals) for residuals in errors])
            return replace(candidate, penalty=float(PENALTIES[best]))

        return [tuned(candidate) for candidate in weighted]

    def grid(self, branches: list[Matrix]) -> list[Self]:
        penalties = PENALTIES[::2].tolist() if self.penalty == "auto" else [self.penalty]
        return [replace(one, penalty=p) for one in super().grid(branches) for p in penalties]

    def directions(self) -> Array:
        return self.coefficients_

    def _fit(self, branches: list[Matrix], y: Array, chosen: Self) -> None:
        rows, classes = self._joined(branches), len(self.classes_)
        self.vertices_ = simplex(classes, self.simplex == "embedded" or classes == 2) + SHIFT
        self.intercept_ = np.bincount(y) / len(y) @ self.vertices_
        targets = self.vertices_ - self.intercept_
        penalty = float(chosen.penalty) * np.eye(min(len(rows), rows.width))
        if len(rows) >= rows.width:
            weights = np.linalg.solve(scatter(rows) + penalty, class_sums(rows, y).T @ targets)
        else:
            wide = rows[:]
            weights = wide.T @ np.linalg.solve(wide @ wide.T + penalty, targets[y])
        self.coefficients_ = weights.astype(self.centre_.dtype)

    def _scores(self, rows: Joined) -> Array:
        points = project(rows, self.coefficients_) + self.intercept_
        if self.distance == "euclidean":
            return -squared_distances(points, self.vertices_)
        # This constant brings the divergence to the scale of a squared distance, whatever m is.
        scale = 2 * SHIFT**2 * self.vertices_.shape[1]
        return np.asarray(-scale * kl_divergences(points, self.vertices_))
