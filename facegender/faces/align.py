"""Geometry: scale, rotate and crop a face onto a fixed template.

Points are complex numbers x + iy, so a similarity transform is z -> a·z + b.
"""

import cmath
import hashlib
import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from facegender.faces.decode import Photo
from facegender.numerics.arrays import Array

CROP_SIDE = 128
CROP_SHAPE = (CROP_SIDE, CROP_SIDE, 3)
CROP_MIDDLE = (CROP_SIDE - 1) / 2 * (1 + 1j)
# Eyes, nose and mouth corners in eye distances, from the point between the eyes.
MEAN_SHAPE = np.array([-0.5, 0.5, 0.57j, -0.42 + 1.05j, 0.42 + 1.05j])
# Eyes 27% of the side apart leave room for hair, ears and chin.
TEMPLATE = (0.27 * MEAN_SHAPE + 0.43j) * CROP_SIDE + (CROP_SIDE - 1) / 2
# The nose's offset from between the eyes (below 0 if it points left); the angle of the photo's
# edges in the crop; and how far each edge lies inside the crop. Lengths are in crop widths.
POSE = ("turn", "tilt", "gap_left", "gap_top", "gap_right", "gap_bottom")


@dataclass(frozen=True)
class Face:
    """A face in the pixel coordinates of the upright photo. A ready crop has no landmarks."""

    centre: complex
    width: float
    height: float
    score: float
    landmarks: Array | None = None

    @property
    def box(self) -> tuple[int, int, int, int]:
        """Left, top, width and height."""
        left, top = self.centre.real - self.width / 2, self.centre.imag - self.height / 2
        return round(left), round(top), round(self.width), round(self.height)

    def pose(self, photo_size: tuple[int, int]) -> list[float]:
        """The values that `POSE` names."""
        if self.landmarks is None:
            return [0.0] * len(POSE)
        a, b = similarity(self.landmarks)
        turn = (a * (self.landmarks[2] - self.landmarks[:2].mean())).real / CROP_SIDE
        middle, (width, height) = (CROP_MIDDLE - b) / a, photo_size
        tilt = (cmath.phase(a) + math.pi / 4) % (math.pi / 2) - math.pi / 4
        gaps = []
        for outward in (-1, -1j, 1, 1j):
            step = outward * cmath.rect(CROP_SIDE, tilt) / a
            reach = min(
                _reach(middle.real, step.real, width), _reach(middle.imag, step.imag, height)
            )
            gaps.append(min(max(0.5 - reach, 0), 0.4))
        return [round(float(value), 6) for value in (turn, tilt, *gaps)]


def _reach(start: float, step: float, length: int) -> float:
    """How many steps lead from `start` out of the range from 0 to `length`."""
    return ((length if step > 0 else 0) - start) / step if step else 1.0


def within_photo(pose: Array) -> Array:
    """A (128, 128) uint8 mask of the part of a crop that lies inside its photo."""
    _, tilt, *gaps = pose
    left, top, right, bottom = (0.5 - gap if gap else 1 for gap in gaps)
    corners = np.array(
        [-left - top * 1j, right - top * 1j, right + bottom * 1j, -left + bottom * 1j]
    )
    corners = (corners * cmath.rect(1, tilt) + 0.5 + 0.5j) * CROP_SIDE
    mask = np.zeros((CROP_SIDE, CROP_SIDE), np.uint8)
    return cv2.fillConvexPoly(
        mask, np.rint(corners.view(float)).astype(np.int32).reshape(4, 2), [1]
    )


class Aligned(NamedTuple):
    face: Face
    crop: Array
    pose: list[float]


def similarity(landmarks: Array, template: Array = TEMPLATE) -> tuple[complex, complex]:
    """The least-squares (a, b) that takes five landmarks to a template."""
    centre = landmarks.sum() / len(landmarks)
    spread = landmarks - centre
    a = np.vdot(spread, template) / np.vdot(spread, spread)
    return complex(a), complex(template.sum() / len(template) - a * centre)


def affine(a: complex, b: complex) -> Array:
    """z -> a·z + b as OpenCV's 2 x 3 matrix."""
    return np.array([[a.real, -a.imag, b.real], [a.imag, a.real, b.imag]])


def warp(photo: Photo, a: complex, b: complex, size: tuple[int, int], border: int) -> Array:
    """The photo under z -> a·z + b, on a canvas of `size` (width, height)."""
    pixels, factor = photo.shrunk(1 / abs(a))
    a, b = a * factor, b + a * (factor - 1) / 2 * (1 + 1j)  # shrinking moves the pixel centres
    return cv2.warpAffine(pixels, affine(a, b), size, borderMode=border)


def align(photo: Photo, face: Face) -> Array:
    """The face as a (128, 128, 3) RGB crop."""
    size = (CROP_SIDE, CROP_SIDE)
    if face.landmarks is not None:
        return warp(photo, *similarity(face.landmarks), size, cv2.BORDER_REPLICATE)
    pixels, _ = photo.shrunk(min(photo.size) / CROP_SIDE)
    return resize(pixels, CROP_SIDE)


def resize(image: Array, side: int) -> Array:
    """A square copy: averaged when it shrinks, interpolated when it grows."""
    shrinks = min(image.shape[:2]) >= side
    return cv2.resize(
        image, (side, side), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC
    )


def crop_digest(crop: Array) -> str:
    """Equal for copies of a picture, whatever their file format or metadata."""
    return hashlib.sha256(crop.data).hexdigest()[:16]
