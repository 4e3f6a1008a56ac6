"""What the network is taught: its teachers' embeddings of each face, and some of its labels."""

import hashlib
from dataclasses import dataclass

import numpy as np

from facegender.numerics.arrays import Array

UNLABELLED = -1


@dataclass(frozen=True)
class Imitation:
    """A teacher's embeddings, and their weight in the loss."""

    embeddings: Array
    weight: float


@dataclass(frozen=True)
class Labelling:
    """One column of the labels, and its weight in the loss.

    `y` has class numbers or `UNLABELLED`, and `targets` the (n, classes) probabilities to learn.
    """

    column: str
    classes: list[str]
    y: Array
    targets: Array
    weight: float

    @staticmethod
    def of(column: str, values: list[str | None], weight: float) -> "Labelling":
        classes = sorted({value for value in values if value is not None})
        numbers: dict[str | None, int] = {name: number for number, name in enumerate(classes)}
        y = np.array([numbers.get(value, UNLABELLED) for value in values])
        targets = np.equal.outer(y, range(len(classes))).astype(np.float32)
        return Labelling(column, classes, y, targets, weight)


@dataclass(frozen=True)
class Lessons:
    """Every array has a row for each crop. Rows in `held_back` only judge the checkpoints."""

    crops: Array
    imitations: list[Imitation]
    labellings: list[Labelling]
    train: Array
    held_back: Array

    @property
    def head_sizes(self) -> list[int]:
        sizes = [each.embeddings.shape[1] for each in self.imitations]
        return sizes + [len(each.classes) for each in self.labellings]

    def digest(self) -> str:
        """Changes with anything that is taught. The embeddings stand for the crops."""
        taught = [each.weight * each.embeddings for each in self.imitations]
        taught += [each.weight * each.targets for each in self.labellings]
        digest = hashlib.sha256()
        for array in (self.train, self.held_back, *taught):
            digest.update(array.tobytes())
        return digest.hexdigest()[:10]


def half_whitened(embeddings: Array, train: Array) -> Array:
    """Centred, with each principal direction scaled by the inverse root of its deviation.

    A teacher's largest directions tell age and sex. The smaller ones, which tell people apart,
    would otherwise hardly be learned.
    """
    centred = embeddings - embeddings[train].mean(0)
    variances, axes = np.linalg.eigh(np.cov(centred[train].T))
    scales = (variances + 0.05 * variances.mean()) ** -0.25
    return np.asarray(centred @ (axes * scales) @ axes.T, np.float32)
