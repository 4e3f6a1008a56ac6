"""What the SVM and kernel ridge share: the RBF kernel, the support samples, and Nyström."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from facegender.classifiers.cholesky import solve_positive
from facegender.classifiers.classifier import Classifier
from facegender.numerics.arrays import Array
from facegender.numerics.matrix import BLOCK, Joined, Matrix, squared_distances, squared_norms
from facegender.numerics.step import Auto, Count, Positive
from facegender.numerics.threads import blocks, each, stream


def rbf(distances: Array, gamma: float) -> Array:
    """exp(-γ·d²/2), in place. Scaled features have a mean d² of 2, so γ = 1 suits any data."""
    distances *= -gamma / 2
    return np.asarray(np.exp(distances, out=distances))


@dataclass
class KernelMachine(Classifier):
    """Scores are Σ dual·k(x, support) + intercept, with targets 1 for a class, -1 for others.

    Above `exact_limit` training images an n x n kernel takes too much memory. The fit is then by
    least squares on `landmarks` random training images (Nyström), in time linear in n.
    """

    gamma: Positive | Auto = "auto"
    exact_limit: Count = 14_000
    landmarks: Count = 4096

    uses_kernel: ClassVar[bool] = True

    def grid(self, branches: list[Matrix]) -> list[Self]:
        gamma = 1.0 if self.gamma == "auto" else self.gamma
        return [replace(one, gamma=gamma) for one in super().grid(branches)]

    def as_for(self, rows: int) -> Self:
        return replace(self, exact_limit=1) if rows > self.exact_limit else self

    @property
    def is_cubic(self) -> bool:
        return self.exact_limit > 1

    def directions(self) -> Array:
        return np.asarray(self._support()[0].T @ self.dual_)

    def _fit(self, branches: list[Matrix], y: Array, chosen: Self) -> None:
        self.gamma_ = np.float64(chosen.gamma)
        targets = self._targets(branches, y)
        if len(y) > self.exact_limit:
            self._fit_nystrom(branches, targets, chosen._ridge_penalty())
            return
        dual, self.intercept_ = self._solve(branches, targets, chosen)
        used = np.flatnonzero(dual.any(1))
        self.dual_ = dual[used].astype(self.centre_.dtype)
        self._keep_support(branches, used)

    def _targets(self, branches: list[Matrix], y: Array) -> Array:
        return np.where(y[:, None] == np.arange(len(self.classes_)), np.float32(1), np.float32(-1))

    def _solve(self, branches: list[Matrix], targets: Array, chosen: Self) -> tuple[Array, Array]:
        """The exact dual coefficients (n, classes) and intercept."""
        raise NotImplementedError

    def _ridge_penalty(self) -> float:
        raise NotImplementedError

    def _lower_kernel(self, branches: list[Matrix], dtype: type) -> Array:
        """The kernel of the training rows. Only its lower triangle is meaningful."""
        kernel: Array = np.zeros((len(branches[0]),) * 2, dtype)

        def fill(block: slice) -> None:
            total = np.zeros((block.stop - block.start, block.stop), self.centre_.dtype)
            for branch, factor in zip(branches, self.factors_, strict=True):
                total += branch.lower_distances(block) * float(factor**2)
            kernel[block, : block.stop] = rbf(total, float(self.gamma_))

        each(fill, blocks(len(kernel), BLOCK // 4), most=8)
        return kernel

    def _fit_nystrom(self, branches: list[Matrix], targets: Array, penalty: float) -> None:
        """Solve (KnmᵀKnm + λ·Kmm)·dual = KnmᵀY with centred columns, a block of rows at a time."""
        rows = self._joined(branches)
        picked = np.sort(np.random.default_rng(0).permutation(len(rows))[: self.landmarks])
        self._keep_support(branches, picked)
        between = self._kernel(self._support()[0])
        typical = between.mean(0)  # taken off first, or float32 would lose the variation
        mean_target = targets.mean(0, dtype=np.float64)
        centred = (targets - mean_target).astype(between.dtype)

        def sums(block: slice) -> tuple[Array, Array, Array]:
            kernel = self._kernel(rows[block])
            kernel -= typical
            return kernel.T @ kernel, kernel.T @ centred[block], kernel.sum(0)

        normal = penalty * between.astype(np.float64)
        right, total = np.zeros((len(picked), targets.shape[1])), np.zeros(len(picked))
        for products, moments, column_sums in stream(sums, blocks(len(rows), 4 * BLOCK), most=4):
            normal += products
            right += moments
            total += column_sums
        normal -= np.outer(total, total / len(rows))
        normal[np.diag_indices_from(normal)] += 1e-6 * normal.diagonal().mean() + 1e-6 * penalty
        dual = solve_positive(normal, right)
        self.dual_ = dual.astype(self.centre_.dtype)
        self.intercept_ = mean_target - (typical + total / len(rows)) @ dual

    def _keep_support(self, branches: list[Matrix], rows: Array) -> None:
        """Keep these samples as they are stored, which is mostly a byte a value."""
        self.roots_ = np.array([branch.root for branch in branches])
        for index, branch in enumerate(branches):
            setattr(self, f"support{index}_", branch.values[branch.rows[rows]])
        self._scaled_support: tuple[Array, Array] | None = None

    def _support(self) -> tuple[Array, Array]:
        """The scaled support samples and their squared norms, made on first use."""
        support: tuple[Array, Array] | None = getattr(self, "_scaled_support", None)
        if support is None:
            stored = self._joined(
                [
                    Matrix.of(getattr(self, f"support{i}_"), root)
                    for i, root in enumerate(self.roots_)
                ]
            )
            scaled = np.empty((len(stored), stored.width), self.centre_.dtype)
            each(lambda block: np.copyto(scaled[block], stored[block]), blocks(len(stored), 64))
            support = self._scaled_support = scaled, squared_norms(scaled)
        return support

    def _kernel(self, rows: Array) -> Array:
        return rbf(squared_distances(rows, *self._support()), float(self.gamma_))

    def _scores(self, rows: Joined) -> Array:
        self._support()  # before the threads all ask for it
        parts = each(lambda b: self._kernel(rows[b]) @ self.dual_, blocks(len(rows), BLOCK // 2))
        return np.asarray(np.concatenate(parts) + self.intercept_)
