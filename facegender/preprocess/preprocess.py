"""The `preprocess` step: framing, size and lighting."""

from dataclasses import dataclass
from typing import Annotated, Literal

import cv2
import numpy as np
from annotated_types import Interval

from facegender.faces.align import CROP_SIDE, POSE, resize
from facegender.faces.realign import realigned
from facegender.numerics.arrays import Array
from facegender.numerics.step import ImageStep
from facegender.preprocess.lighting import EQUALISERS

FACE_CENTRE = 0.55  # the nose's height in an aligned crop


@dataclass
class Preprocess(ImageStep):
    """Keep the central `crop` of each image, resize it to `size` and even out its lighting.

    `face_right` mirrors faces that point left, so that a model has half as many poses to learn.
    `trim` cuts along the photo's edges, beyond which smeared pixels mislead a pretrained model.
    `realign` first seeks the face in a ready crop, and frames it as a detected one.
    """

    size: Annotated[int, Interval(ge=8, le=512)] = 64
    crop: Annotated[float, Interval(ge=0.2, le=1)] = 1.0
    equalise: Literal["none", "hg", "rhg", "tan_triggs"] = "none"
    colour: bool = False
    face_right: bool = False
    trim: bool = False
    realign: bool = False

    def __post_init__(self) -> None:
        if self.colour and self.equalise != "none":
            raise ValueError("equalise works on grey images: set colour to false")

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.size, self.size, 3) if self.colour else (self.size, self.size)

    @property
    def changes_nothing(self) -> bool:
        return self == Preprocess(CROP_SIDE, colour=True)

    def transform(self, images: Array, poses: Array | None = None) -> Array:
        """(n, h, w) or RGB (n, h, w, 3) uint8 -> (n, size, size), or (n, size, size, 3) in colour.

        `poses` holds each face's `POSE`; without it nothing is mirrored or trimmed.
        """
        result = np.empty((len(images), *self.shape), np.uint8)
        for index, image in enumerate(images):
            turn, tilt, *gaps = [0.0] * len(POSE) if poses is None else poses[index]
            framed = self._framed(realigned(image) if self.realign else image, tilt, gaps)
            result[index] = self._one(framed, self.face_right and turn < 0)
        return result

    def _framed(self, image: Array, tilt: float, gaps: list[float]) -> Array:
        height, width = image.shape[:2]
        rows, columns = round(height * self.crop), round(width * self.crop)
        top = min(max(round(height * FACE_CENTRE - rows / 2), 0), height - rows)
        left = (width - columns) // 2
        right, bottom = left + columns, top + rows
        if self.trim and any(gaps):
            level = cv2.getRotationMatrix2D(
                ((width - 1) / 2, (height - 1) / 2), np.degrees(tilt), 1
            )
            image = cv2.warpAffine(
                image, level, (width, height), None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE
            )
            left, top = max(left, round(gaps[0] * width)), max(top, round(gaps[1] * height))
            right = min(right, round((1 - gaps[2]) * width))
            bottom = min(bottom, round((1 - gaps[3]) * height))
        return image[top:bottom, left:right]

    def _one(self, image: Array, mirrored: bool) -> Array:
        if self.colour != (image.ndim == 3):
            image = cv2.cvtColor(image, cv2.COLOR_GRAY2RGB if self.colour else cv2.COLOR_RGB2GRAY)
        image = resize(image, self.size)
        if mirrored:
            image = cv2.flip(image, 1)
        return image if self.equalise == "none" else EQUALISERS[self.equalise](image)
