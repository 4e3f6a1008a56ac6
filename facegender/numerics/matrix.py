"""Feature matrices that stay in their compact type, and become floats a block at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from facegender.numerics.arrays import Array
from facegender.numerics.threads import blocks, each, stream

BLOCK = 1024


class Rows(Protocol):
    """Anything that gives its rows as floats."""

    @property
    def width(self) -> int: ...
    def __len__(self) -> int: ...
    def __getitem__(self, block: slice) -> Array: ...


@dataclass(frozen=True, eq=False)
class Matrix:
    """Some `rows` of stored `values`, square-rooted on reading if `root`."""

    values: Array
    rows: Array
    root: bool = False
    # For each stored row, its squared distances to the rows up to itself.
    shared_distances: list[Array] | None = None

    @staticmethod
    def of(values: "Array | Matrix", root: bool = False) -> "Matrix":
        if isinstance(values, Matrix):
            return values
        values = np.asarray(values)
        if values.ndim != 2:
            raise ValueError(f"features must have shape (n, d), not {values.shape}")
        return Matrix(values, np.arange(len(values)), root)

    @property
    def width(self) -> int:
        return int(self.values.shape[1])

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, block: slice) -> Array:
        """A fresh copy: float64 if stored so, else float32."""
        kind = np.float64 if self.values.dtype == np.float64 else np.float32
        floats = self.values[self.rows[block]].astype(kind, copy=False)
        return np.sqrt(floats, out=floats) if self.root else floats

    def take(self, rows: Array) -> "Matrix":
        """A view of some rows, which must be in ascending order."""
        return replace(self, rows=self.rows[rows])

    @cached_property
    def moments(self) -> tuple[Array, float]:
        """The mean row, and the mean squared distance to it."""
        origin = self[:1][0]  # near the mean, so the variance is not lost in rounding

        def sums(block: slice) -> tuple[Array, float]:
            rows = self[block]
            rows -= origin
            return rows.sum(0), float(np.einsum("ij,ij->i", rows, rows).sum(dtype=np.float64))

        totals, squares = zip(*each(sums, blocks(len(self), BLOCK // 4)), strict=True)
        offset = np.sum(totals, axis=0, dtype=np.float64) / len(self)
        variance = sum(squares) / len(self) - float(np.vdot(offset, offset))
        return (origin + offset).astype(origin.dtype), max(variance, 0.0)

    def lower_distances(self, block: slice) -> Array:
        """Squared distances from the rows in `block` to all rows before its end.

        Only the entries on and below the diagonal are meaningful.
        """
        if self.shared_distances is None:
            rows = self[block]
            return np.hstack([squared_distances(rows, self[b]) for b in blocks(block.stop, BLOCK)])
        lower = np.zeros((block.stop - block.start, block.stop), np.float32)
        for line, index in zip(lower, range(block.start, block.stop), strict=True):
            stored = self.shared_distances[self.rows[index]]
            stored.take(self.rows[: index + 1], out=line[: index + 1], mode="clip")
        return lower

    def sharing_distances(self) -> "Matrix":
        """Compute all distances once, for every view to slice.

        A distance depends on its two images alone, so a fit still sees nothing of a test image.
        """
        whole = Matrix.of(self.values, self.root)
        strips = each(whole.lower_distances, blocks(len(whole), BLOCK // 2))
        lines = [line.astype(np.float32, copy=False) for strip in strips for line in strip]
        return replace(self, shared_distances=lines)


@dataclass(frozen=True, eq=False)
class Joined:
    """Branches side by side, less `centre`, each multiplied by its factor."""

    branches: Sequence[Matrix]
    centre: Array
    factors: Array

    @property
    def width(self) -> int:
        return len(self.centre)

    def __len__(self) -> int:
        return len(self.branches[0])

    def __getitem__(self, block: slice) -> Array:
        parts = [branch[block] for branch in self.branches]
        rows = parts[0] if len(parts) == 1 else np.hstack(parts)
        rows -= self.centre
        rows *= np.repeat(self.factors, [b.width for b in self.branches]).astype(rows.dtype)
        return rows


def squared_distances(left: Array, right: Array, right_norms: Array | None = None) -> Array:
    """‖l - r‖² for each pair of rows, through one matrix product."""
    distances = np.asarray((-2 * left) @ right.T)
    distances += squared_norms(left)[:, None]
    distances += squared_norms(right) if right_norms is None else right_norms
    return distances


def squared_norms(rows: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))


def unit_rows(rows: Array) -> Array:
    """Each row scaled to length 1. A row of zeros stays so."""
    return np.asarray(rows / np.maximum(np.sqrt(squared_norms(rows)), 1e-12)[:, None])


def scatter(rows: Rows, centre: Array | float = 0.0) -> Array:
    """Σ (x - centre)(x - centre)ᵀ, in float64."""

    def part(block: slice) -> Array:
        centred = rows[block]
        centred -= centre
        return np.asarray(centred.T @ centred)

    total = np.zeros((rows.width, rows.width))
    for product in stream(part, blocks(len(rows), 4 * BLOCK), most=4):
        total += product
    return total


def project(rows: Rows, axes: Array, centre: Array | float = 0.0) -> Array:
    """(rows - centre) · axes."""
    return np.concatenate(each(lambda b: (rows[b] - centre) @ axes, blocks(len(rows), BLOCK)))


def class_sums(rows: Rows, y: Array, centre: Array | float = 0.0) -> Array:
    """(classes, d) sums of x - centre, for classes numbered from 0."""
    from scipy.sparse import eye_array

    indicators = eye_array(y.max() + 1, dtype=bool, format="csc")[:, y]
    parts = stream(lambda b: indicators[:, b] @ (rows[b] - centre), blocks(len(rows), BLOCK))
    return sum(parts, np.zeros((y.max() + 1, rows.width)))
