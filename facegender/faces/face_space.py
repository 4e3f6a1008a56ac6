"""Whether a picture looks like the ready crops that a model was trained on.

With no detector, nothing else stops a landscape or an uncropped photo from getting a label.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from facegender.arrays import Array
from facegender.features.hog import Hog
from facegender.matrix import squared_distances
from facegender.preprocess import Preprocess
from facegender.step import Step

MOST_SAMPLES = 1000
LEEWAY = 1.15


@dataclass
class FaceSpace(Step):
    """A crop belongs if its outline is about as near a training crop as other people's are."""

    def fit(self, crops: Array, people: Array) -> Self:
        self.outlines_ = _outlines(crops)
        distances = self._distances(self.outlines_)
        distances[people[:, None] == people] = np.inf
        self.limit_ = LEEWAY * np.quantile(distances.min(1), 0.99, method="higher")
        return self

    def contains(self, crops: Array) -> Array:
        outlines = _outlines(crops)
        return np.asarray((self._distances(outlines).min(1) <= self.limit_) & outlines.any(1))

    def _distances(self, outlines: Array) -> Array:
        squares = squared_distances(outlines.astype(np.float64), self.outlines_.astype(np.float64))
        return np.sqrt(squares)


def _outlines(crops: Array) -> Array:
    return Hog(cell=8, bins=12).transform(Preprocess(size=40).transform(crops))
