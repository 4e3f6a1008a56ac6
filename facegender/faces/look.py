"""A few bytes that say what a photo and its main face look like, and that a copy nearly shares.

They are the strength of edges in eight directions on a coarse grid, so encoding, size, brightness,
colour and a small crop hardly change them. The whole photo's are the steadier, since a detector
frames each copy a little differently. The face's survive any crop.
"""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from facegender.faces.decode import Photo
from facegender.numerics.arrays import Array
from facegender.numerics.step import Step
from facegender.numerics.threads import blocks, each

SIDE, GRID, DIRECTIONS = 32, 4, 8
LOOK_SHAPE = (2, DIRECTIONS, GRID, GRID)  # the photo, then the face
LOOK_BYTES = int(np.prod(LOOK_SHAPE))
MOST_FITTED = 20_000
FACE = np.s_[21:117, 16:112]  # of an aligned crop

_ANGLES = 2 * np.pi * np.arange(DIRECTIONS) / DIRECTIONS
_UNITS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]).astype(np.float32)
_DISTANCES = np.subtract.outer(np.arange(GRID) + 0.5, (np.arange(SIDE) + 0.5) * GRID / SIDE)
_CELLS = np.maximum(1 - np.abs(_DISTANCES), 0).astype(np.float32) * GRID / SIDE


def look_of(photo: Photo, crop: Array) -> bytes:
    whole, _ = photo.shrunk(min(photo.size) / (2 * SIDE))
    return _edges(whole).tobytes() + _edges(crop[FACE]).tobytes()


def as_rows(looks: list[bytes]) -> Array:
    """(n, LOOK_BYTES) uint8."""
    return np.frombuffer(b"".join(looks), np.uint8).reshape(-1, LOOK_BYTES)


def mirrored(looks: Array) -> Array:
    """The looks of the mirror images."""
    opposite = (DIRECTIONS // 2 - np.arange(DIRECTIONS)) % DIRECTIONS
    return looks.reshape(-1, *LOOK_SHAPE)[:, :, opposite, :, ::-1].reshape(looks.shape)


@dataclass
class LookSpace(Step):
    """Whitens looks, so that what a data set's photos all share counts for nothing."""

    def fit(self, looks: Array) -> Self:
        looks = looks[:: len(looks) // MOST_FITTED + 1]
        halves = _halves(np.concatenate([looks, mirrored(looks)]))
        self.mean_ = halves.mean(1, keepdims=True)
        halves -= self.mean_
        variances, axes = np.linalg.eigh(halves.mT @ halves / halves.shape[1])
        floor = 0.05 * variances.mean(1, keepdims=True) + 1e-3
        self.whitening_ = (axes / np.sqrt(variances + floor)[:, None]) @ axes.mT
        return self

    def transform(self, looks: Array) -> Array:
        """Rows of unit length, to which the photo and the face give half each."""

        def whitened(block: slice) -> Array:
            halves = (_halves(looks[block]) - self.mean_) @ self.whitening_
            halves /= 2**0.5 * np.linalg.norm(halves, axis=2, keepdims=True) + 1e-6
            return np.hstack(list(halves))

        return np.concatenate(each(whitened, blocks(len(looks), 4096)))


def _halves(looks: Array) -> Array:
    return looks.reshape(len(looks), 2, -1).transpose(1, 0, 2).astype(np.float32, order="C")


def _edges(pixels: Array) -> Array:
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    grey = cv2.resize(grey, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    slopes = np.array(cv2.spatialGradient(grey), np.float32)
    strength = cv2.magnitude(*slopes)
    contrast = cv2.blur(strength, (9, 9)) + 0.3 * strength.mean() + 1e-3
    along = (_UNITS @ slopes.reshape(2, -1)).reshape(DIRECTIONS, SIDE, SIDE)
    pooled = _CELLS @ (np.maximum(along - 0.5 * strength, 0) / contrast) @ _CELLS.T
    return np.asarray(np.rint(np.minimum(400 * np.sqrt(pooled), 255)), np.uint8)
