"""Cross-validation in closed form, for any least-squares fit.

Where M·Y are a fit's residuals, or proportional to them, a group g left out of it would have the
residuals M[g, g]⁻¹·(M·Y)[g] (An, Liu and Venkatesh 2007).
"""

from collections.abc import Callable

import numpy as np

from facegender.numerics.arrays import Array

TUNING_ROWS = 2000


def left_out_residuals(residuals: Array, block: Callable[[Array], Array], groups: Array) -> Array:
    """`block` takes (k, s) rows of k groups of size s, and gives their (k, s, s) blocks of M."""
    order = np.argsort(groups, kind="stable")
    _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    result = np.empty(residuals.shape)
    for size in np.unique(sizes):
        rows = order[starts[sizes == size, None] + np.arange(size)]
        result[rows] = np.linalg.solve(block(rows), residuals[rows])
    return result


def misfit(targets: Array, residuals: Array) -> float:
    """1 - the correlation of left-out predictions with their centred targets.

    Unlike the squared error it ignores shrinkage, which changes no decision.
    """
    predictions = targets - residuals
    predictions -= predictions.mean(0)
    scale = np.linalg.norm(predictions) * np.linalg.norm(targets)
    return 1 - float(np.vdot(predictions, targets) / scale) if scale else 1.0


def centred_indicators(y: Array) -> Array:
    """(n, classes present) one-hot targets, less their mean."""
    indicators = y[:, None] == np.unique(y)
    return np.asarray(indicators - indicators.mean(0))


def tuning_rows(y: Array) -> Array:
    """At most `TUNING_ROWS` rows. With many classes, some are left out rather than all thinned."""
    random = np.random.default_rng(0)
    order = random.permutation(len(y))
    if len(y) > TUNING_ROWS:
        counts = np.bincount(y)
        classes = random.permutation(len(counts))
        enough = np.searchsorted(np.cumsum(counts[classes]), TUNING_ROWS) + 1
        order = order[np.isin(y[order], classes[: max(enough, 100)])]
    return np.sort(order[:TUNING_ROWS])
