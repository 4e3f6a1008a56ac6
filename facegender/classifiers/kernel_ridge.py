"""Kernel ridge regression that chooses its own λ, kernel width and branch weights."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from facegender.classifiers.cholesky import solve_positive
from facegender.classifiers.classifier import scaling
from facegender.classifiers.kernel import KernelMachine, rbf
from facegender.classifiers.leave_out import (
    centred_indicators,
    left_out_residuals,
    misfit,
    tuning_rows,
)
from facegender.numerics.arrays import Array
from facegender.numerics.matrix import Joined, Matrix
from facegender.numerics.step import Auto, Positive
from facegender.numerics.threads import each

LEAST_PENALTY = 1e-3  # below it, float32 rounding can make the kernel indefinite
SEARCH_ROUNDS = 3


def kernel_left_out(lower: Array, penalty: float, targets: Array, groups: Array) -> Array:
    """Leave-group-out residuals of kernel ridge with a free intercept, from K's lower half."""
    from scipy.linalg import get_lapack_funcs

    factorise, invert = get_lapack_funcs(("potrf", "trtri"), (lower,))
    lower[np.diag_indices_from(lower)] += penalty
    root = invert(factorise(lower.T, overwrite_a=True)[0], overwrite_c=True)[0]
    root = np.ascontiguousarray(root)  # (K + λI)⁻¹ = root·rootᵀ
    constant = root.sum(0) / np.linalg.norm(root.sum(0))
    root -= np.outer(root @ constant, constant)  # frees the intercept: now M = root·rootᵀ
    residuals = root @ (root.T @ targets.astype(root.dtype))
    return left_out_residuals(residuals, lambda g: root[g] @ root[g].mT, groups)


def descend(loss: Callable[[Array], float], start: Array, steps: Array) -> Array:
    """Scale each value up and down by its step, move to the parabola's lowest point, repeat."""
    point, here = start, loss(start)
    free = np.flatnonzero(steps != 1)
    nudges = np.where(np.eye(len(start)), steps, 1)[free]
    for _ in range(SEARCH_ROUNDS):
        up, down = np.reshape(each(loss, [*point * nudges, *point / nudges], most=8), (2, -1))
        curvature = np.maximum(up + down - 2 * here, 1e-9)
        moved = point.copy()
        moved[free] *= steps[free] ** np.clip((down - up) / (2 * curvature), -1, 1)
        there = loss(moved)
        if there >= here:
            break
        point, here, gain = moved, there, 1 - there / here
        if gain < 0.02:
            break
    return point


def first_values(branch: Matrix) -> Array:
    """(n, 1): the first value of each row."""
    return replace(branch, values=branch.values[:, :1])[:]


def slopes(values: Array, targets: Array) -> Array:
    """Of each target's line on (n, 1) `values`. Values that hardly vary get a gentle one."""
    values = values - values.mean()
    return np.asarray((values * targets).mean(0) / (values.var() + 0.001))


@dataclass
class KernelRidge(KernelMachine):
    """Solves (K + λI)·dual = Y with a free intercept. `penalty` is λ.

    With `residual`, the first branch starts with a ready answer, such as a network's probability.
    A line is fitted to that, of any sign, and the kernel only to what the line gets wrong.
    """

    penalty: Positive | Auto = "auto"
    residual: bool = False

    def candidates(self, branches: list[Matrix], y: Array, groups: Array) -> list[Self]:
        if "auto" not in (self.weights, self.gamma, self.penalty):
            return [self]
        rows = tuning_rows(y)
        sample = [branch.take(rows) for branch in branches]
        targets = centred_indicators(y[rows])
        first = first_values(sample[0])
        unexplained = targets - first * slopes(first, targets) if self.residual else targets
        distances = np.stack(each(lambda b: b.lower_distances(slice(0, len(rows))), sample))

        def loss(point: Array) -> float:
            _, factors = scaling(sample, point[2:])
            total = np.tensordot((factors**2).astype(distances.dtype), distances, 1)
            kernel, penalty = rbf(total, float(point[0])), max(point[1], LEAST_PENALTY)
            return misfit(targets, kernel_left_out(kernel, penalty, unexplained, groups[rows]))

        axes = [(1.0, 2.0) if self.gamma == "auto" else (self.gamma, 1.0)]
        usual_penalty = 1.0 if self.residual else 0.03  # what a line leaves is mostly noise
        axes += [(usual_penalty, 3.0) if self.penalty == "auto" else (self.penalty, 1.0)]
        if self.weights == "auto":
            axes += [(1.0, 2.5 if len(branches) > 1 else 1.0)] * len(branches)
        else:
            axes += [(weight, 1.0) for weight in self.weights]
        gamma, penalty, *weights = descend(loss, *np.array(axes).T).tolist()
        return [replace(self, gamma=gamma, penalty=penalty, weights=weights)]

    def grid(self, branches: list[Matrix]) -> list[Self]:
        penalties = (0.1, 1.0) if self.penalty == "auto" else (self.penalty,)
        return [replace(one, penalty=p) for one in super().grid(branches) for p in penalties]

    def _ridge_penalty(self) -> float:
        return max(float(self.penalty), LEAST_PENALTY)

    def _targets(self, branches: list[Matrix], y: Array) -> Array:
        targets = super()._targets(branches, y)
        if self.residual:
            self.slopes_ = slopes(first_values(branches[0]), targets)
            targets -= first_values(branches[0]) * self.slopes_
        return targets

    def _scores(self, rows: Joined) -> Array:
        line = first_values(rows.branches[0]) * self.slopes_ if self.residual else 0
        return super()._scores(rows) + line

    def _solve(self, branches: list[Matrix], targets: Array, chosen: Self) -> tuple[Array, Array]:
        kernel = self._lower_kernel(branches, self.centre_.dtype.type)
        kernel[np.diag_indices_from(kernel)] += chosen._ridge_penalty()
        solved = solve_positive(kernel, np.column_stack([np.ones(len(targets)), targets]))
        sums = solved.sum(0, dtype=np.float64)
        intercept = sums[1:] / sums[0]
        return solved[:, 1:] - solved[:, :1] * intercept, intercept
