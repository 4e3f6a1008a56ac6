"""A support vector machine with an RBF kernel, each class against the rest."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from facegender.classifiers.kernel import KernelMachine
from facegender.numerics.arrays import Array
from facegender.numerics.matrix import Matrix
from facegender.numerics.step import Positive
from facegender.numerics.threads import blocks, each


@dataclass
class Svm(KernelMachine):
    """libsvm on a kernel matrix computed by BLAS. `cost` is C, and `gamma: auto` is 1."""

    cost: Positive = 10.0

    narrow_weights: ClassVar[tuple[float, ...]] = (0.15, 0.03, 0.75)

    def _ridge_penalty(self) -> float:
        return 1 / self.cost

    def _solve(self, branches: list[Matrix], targets: Array, chosen: Self) -> tuple[Array, Array]:
        from sklearn import config_context
        from sklearn.svm import SVC

        kernel = self._lower_kernel(branches, np.float64)
        for block in blocks(len(kernel), 256):
            corner = kernel[block, block]
            corner[:] = np.tril(corner) + np.tril(corner, -1).T
            kernel[: block.start, block] = kernel[block, : block.start].T

        def against_the_rest(target: Array) -> tuple[Array, float]:
            with config_context(assume_finite=True, skip_parameter_validation=True):
                machine = SVC(C=self.cost, kernel="precomputed").fit(kernel, target > 0)
            dual = np.zeros(len(target))
            dual[machine.support_] = machine.dual_coef_[0]
            return dual, machine.intercept_[0]

        if targets.shape[1] == 2:
            dual, intercept = against_the_rest(targets[:, 0])
            return np.outer(dual, [1, -1]), np.array([intercept, -intercept])
        duals, intercepts = zip(*each(against_the_rest, targets.T), strict=True)
        return np.column_stack(duals), np.array(intercepts)
