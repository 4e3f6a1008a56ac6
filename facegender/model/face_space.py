"""Whether a picture looks like the ready crops that a model was trained on.

With no detector, nothing else stops a landscape or an uncropped photo from getting a label.
"""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from facegender.classifiers.kernel_ridge import KernelRidge
from facegender.faces.align import resize
from facegender.features.hog import Hog
from facegender.numerics.arrays import Array
from facegender.numerics.step import Step
from facegender.preprocess.preprocess import Preprocess

MOST_SAMPLES = 400
DECOYS = 600
SIDE = 48


@dataclass
class FaceSpace(Step):
    """Tells the training crops from decoys: the same faces made small, parts of them, and blots."""

    def fit(self, crops: Array) -> Self:
        faces = Preprocess(SIDE).transform(crops)
        random = np.random.default_rng(0)
        decoys = [_decoy(faces[n % len(faces)], n % 5, random) for n in range(DECOYS)]
        pictures = np.concatenate([faces, faces[..., ::-1], decoys])
        is_face = np.arange(len(pictures)) < 2 * len(faces)
        judge = KernelRidge([1.0], gamma=1.0, penalty=0.3).fit(_outlines(pictures), is_face)
        return self.restore(judge.state())

    def contains(self, crops: Array) -> Array:
        judge = KernelRidge().restore(self.state())
        return judge.predict(_outlines(Preprocess(SIDE).transform(crops)))


def _outlines(images: Array) -> Array:
    return Hog(cell=8, bins=12).transform(images)


def _decoy(face: Array, kind: int, random: np.random.Generator) -> Array:
    if kind == 0:
        return _blots(random)
    if kind == 1:
        side = int(random.integers(SIDE // 5, SIDE // 2))
        top, left = random.integers(SIDE - side, size=2)
        return resize(
            np.rot90(face[top : top + side, left : left + side], int(random.integers(4))), SIDE
        )
    side = int(random.integers(SIDE // 4, SIDE * 2 // 3))
    top, left = np.rint((SIDE - side) * random.beta(4, 4, 2)).astype(int)
    small = resize(face, side)
    framed = np.pad(small, [(top, SIDE - side - top), (left, SIDE - side - left)], mode="edge")
    scene = framed if kind == 2 else _blots(random)
    scene[top : top + side, left : left + side] = small
    return scene


def _blots(random: np.random.Generator) -> Array:
    """Random shades at a random scale, which may be flat, banded or speckled."""
    rows, columns = np.rint(SIDE ** random.random(2)).astype(int)
    shades = random.integers(0, 256, (rows, columns), np.uint8)
    return cv2.resize(shades, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
