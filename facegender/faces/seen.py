"""A record of photos, at 32 bytes each, that knows them and their copies again.

Nothing like a face can be drawn from it: it keeps one bit of each value of a whitened look.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from facegender.faces.look import LOOK_BYTES, LookSpace, mirrored
from facegender.numerics.arrays import Array
from facegender.numerics.neighbours import nearest_pairs
from facegender.numerics.step import Step

LEAST_LIKENESS = 0.72
MOST_SAMPLED = 500
KEPT_BY_SIGNS = (2 / np.pi) ** 0.5  # a normal vector's correlation with its own signs


@dataclass
class SeenPhotos(Step):
    def fit(self, looks: Array, photos: Array) -> Self:
        """Copies share their number in `photos`."""
        space = LookSpace().fit(looks)
        self.restore(space.state())
        self.signs_ = np.packbits(space.transform(looks) > 0, axis=1)
        # In a studio, different photos look much alike, and a copy must look more alike still.
        sample = slice(None, None, len(looks) // MOST_SAMPLED + 1)
        others = self._likeness(looks[sample], (np.tile(photos[sample], 2), photos))
        self.least_likeness_ = np.maximum(np.quantile(others, 0.99), LEAST_LIKENESS)
        return self

    def contains(self, looks: Array) -> Array:
        """Whether each look is that of a recorded photo, of a copy, or of its mirror image."""
        return np.asarray(self._likeness(looks) >= self.least_likeness_)

    def _likeness(self, looks: Array, sets: tuple[Array, Array] | None = None) -> Array:
        """To the nearest recorded photo: about 1 for that photo itself."""
        space = LookSpace().restore(self.state())
        queries = space.transform(np.concatenate([looks, mirrored(looks)]))
        signs = np.unpackbits(self.signs_, axis=1).astype(np.float32)
        pairs = nearest_pairs(queries, (2 * signs - 1) / LOOK_BYTES**0.5, 1, sets)
        likeness = np.zeros(len(looks))
        np.maximum.at(likeness, pairs.queries % len(looks), pairs.similarities / KEPT_BY_SIGNS)
        return likeness
