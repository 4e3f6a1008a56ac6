"""A Cholesky solver that uses every thread and gives the same bits on any number of them."""

from functools import partial

import numpy as np

from facegender.numerics.arrays import Array
from facegender.numerics.threads import blocks, each

TILE = 512


def solve_positive(lower: Array, right: Array) -> Array:
    """Solve A·X = right for a positive definite A, given as its lower triangle and overwritten."""
    from scipy.linalg import cho_solve, cholesky, lapack

    invert = lapack.dtrtri if lower.dtype == np.float64 else lapack.strtri
    tiles = blocks(len(lower), TILE)
    for index, tile in enumerate(tiles):
        done = lower[tile, : tile.start]
        corner = cholesky(lower[tile, tile] - done @ done.T, lower=True, check_finite=False)
        lower[tile, tile] = corner
        if below := tiles[index + 1 :]:
            each(partial(_eliminate, lower, tile, invert(corner, lower=True)[0]), below)
    return np.asarray(cho_solve((lower.T, False), right.astype(lower.dtype), check_finite=False))


def _eliminate(lower: Array, tile: slice, corner_inverse: Array, rows: slice) -> None:
    known = lower[rows, : tile.start] @ lower[tile, : tile.start].T
    lower[rows, tile] = (lower[rows, tile] - known) @ corner_inverse.T
