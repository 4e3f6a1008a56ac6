"""The base of all classifiers: branches on a common scale, and a score for each class."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from facegender.numerics.arrays import Array
from facegender.numerics.matrix import Joined, Matrix
from facegender.numerics.step import Auto, Positive, Step

Features = Array | Matrix | Sequence[Array | Matrix]


@dataclass
class Classifier(Step):
    """Takes an (n, d) matrix, or a list of them with one for each branch.

    Each branch is centred and scaled so that its total variance is its share of `weights`.
    Settings left at `auto` are chosen from the training rows.
    """

    weights: list[Positive] | Auto = "auto"

    uses_kernel: ClassVar[bool] = False
    has_steady_scale: ClassVar[bool] = True  # its scores mean the same after a fit on other rows
    # Least squares leans on a branch that fits the training rows, unless its weight is tiny.
    narrow_weights: ClassVar[tuple[float, ...]] = (0.15, 0.03, 0.75, 0.003, 0.0003)

    def candidates(self, branches: list[Matrix], y: Array, groups: Array) -> list[Self]:
        """Copies with nothing left at `auto`, the likeliest first, for inner folds to choose from.

        A classifier that can cross-validate in closed form narrows them down itself.
        """
        return self.grid(branches)

    def grid(self, branches: list[Matrix]) -> list[Self]:
        """Candidates chosen with no look at the data.

        The narrowest branch is the one at risk of being drowned or of dominating.
        """
        if self.weights != "auto":
            return [self]
        narrowest = np.argmin([branch.width for branch in branches])
        return [
            replace(self, weights=[weight if b == narrowest else 1.0 for b in range(len(branches))])
            for weight in (self.narrow_weights if len(branches) > 1 else [1.0])
        ]

    def as_for(self, rows: int) -> Self:
        """A copy that fits any number of rows in the way that it would fit this many."""
        return self

    @property
    def is_cubic(self) -> bool:
        """Whether every fit takes a time that grows as the cube of its rows."""
        return False

    def fit(self, features: Features, y: Array, groups: Array | None = None) -> Self:
        """Rows that share a value in `groups` are left out together when settings are chosen."""
        branches = as_branches(features)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("a classifier needs at least two classes")
        groups = np.arange(len(y)) if groups is None else groups
        chosen = self.candidates(branches, codes, groups)[0]
        self.centre_, self.factors_ = scaling(branches, np.asarray(chosen.weights))
        self._fit(branches, codes, chosen)
        return self

    def scores(self, features: Features) -> Array:
        """(n, classes): the higher, the likelier."""
        return self._scores(self._joined(as_branches(features)))

    def predict(self, features: Features) -> Array:
        return np.asarray(self.classes_[self.scores(features).argmax(1)])

    def score(self, features: Features, y: Array) -> float:
        """Accuracy."""
        return float(np.mean(self.predict(features) == y))

    def directions(self) -> Array | None:
        """(d, outputs): how each scaled feature pulls the scores, where that can be said."""
        return None

    def _joined(self, branches: Sequence[Matrix]) -> Joined:
        return Joined(branches, self.centre_, self.factors_)

    def _fit(self, branches: list[Matrix], y: Array, chosen: Self) -> None:
        raise NotImplementedError

    def _scores(self, rows: Joined) -> Array:
        raise NotImplementedError


def as_branches(features: Features) -> list[Matrix]:
    if isinstance(features, Sequence):
        return [Matrix.of(branch) for branch in features]
    return [Matrix.of(features)]


def scaling(branches: list[Matrix], weights: Array) -> tuple[Array, Array]:
    """The joined mean, and each branch's factor. A constant branch (colour, in grey) gets 0."""
    means, variances = zip(*(branch.moments for branch in branches), strict=True)
    varies = np.array(variances) > 0
    shares = weights * varies / ((weights * varies).sum() or 1)
    return np.concatenate(means), np.sqrt(shares / np.where(varies, variances, 1))
