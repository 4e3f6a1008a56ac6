"""A splits file and the stages upstream, as the jobs that learn see them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from facegender.errors import InputError
from facegender.files.parquet import read_arrays, read_features, read_notes
from facegender.learning.folds import Split, inner_splits
from facegender.learning.gate import ENOUGH_PEOPLE
from facegender.learning.target import Target
from facegender.numerics.arrays import Array
from facegender.numerics.matrix import Matrix

FINAL = "final"


@dataclass
class Folds:
    """`y` and `groups` are indexed by row of the crops; `fits` has each training set by name."""

    y: Array
    groups: Array
    fits: dict[str, Split]
    final: str | None  # the fit that becomes the stored model
    open_set: bool  # inner folds also hold out some people whole
    left_out: Array  # the rows that a network was trained on, and others of their groups

    @classmethod
    def read(cls, path: str, with_final: bool, pretrained_on: str | None = None) -> Self:
        rows, fold, role, labels, groups = read_arrays(path, "row", "fold", "role", "y", "group")
        by_row = np.zeros((2, rows.max() + 1), int)
        by_row[:, rows] = labels, groups
        is_seen = np.zeros(len(rows), bool)
        if pretrained_on:
            (seen,) = read_arrays(pretrained_on, "pretrained_on")
            is_seen = np.isin(groups, groups[seen[rows]])
        trains, tests = (role == "train") & ~is_seen, (role == "test") & ~is_seen
        fits = {
            f"fold{k}": Split(rows[(fold == k) & trains], rows[(fold == k) & tests])
            for k in range(fold.max() + 1)
        }
        left_out, classes = np.unique(rows[is_seen]), labels.max() + 1
        if not tests.any() or any(len(set(by_row[0, f.train])) < classes for f in fits.values()):
            raise InputError(
                f"the network was trained on {len(left_out):,} of these {len(set(rows)):,} images, "
                "or on their copies or people, and too few others are left to train and test on. "
                "Use the method classical, which has nothing pretrained, in place of those with a "
                "network: methods=pca_lda,fusion,ridge_kl,classical"
            )
        final, notes = None, read_notes(path)
        if with_final and notes["given"]:
            final = "fold0"  # the user's test images stay unseen, by the stored model too
        elif with_final:
            final = FINAL
            fits = {FINAL: Split(np.unique(rows[~is_seen]), rows[:0])} | fits
        open_set = Target.named(notes["target"]).has_strangers and classes >= ENOUGH_PEOPLE
        return cls(by_row[0], by_row[1], fits, final, bool(open_set), left_out)

    def inner(self, fit: str) -> list[Split]:
        return inner_splits(self.fits[fit].train, self.y, self.groups, self.open_set)


class Upstream:
    """One branch so far: fixed features, or a projection's output for each fit."""

    def __init__(self, paths: list[str], root: bool) -> None:
        self._path = paths[0]
        self.fixed = (
            Matrix.of(read_features(paths), root) if paths[0].endswith(".parquet") else None
        )

    def reader(self, fit: str) -> Callable[[int | None], Matrix]:
        """The matrix for a fit, or for one of its inner splits where that has its own."""

        @cache
        def stored(name: str) -> Matrix | None:
            with np.load(self._path) as archive:
                return Matrix.of(archive[name]) if name in archive else None

        def read(inner: int | None) -> Matrix:
            matrix = self.fixed or stored(values_name(fit, inner)) or stored(values_name(fit, None))
            assert matrix is not None
            return matrix

        return read


def values_name(fit: str, inner: int | None) -> str:
    return f"{fit}/values" if inner is None else f"{fit}/inner{inner}/values"
