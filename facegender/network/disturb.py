"""Random changes to a training face, of the kinds that cameras and detectors make."""

import cmath

import cv2
import numpy as np

from facegender.faces.align import affine
from facegender.features.recogniser import FROM_CROP, SIDE
from facegender.numerics.arrays import Array

MIDDLE = (SIDE - 1) / 2 * (1 + 1j)
LUMINANCE = np.array([0.299, 0.587, 0.114])


def disturbed(crop: Array, random: np.random.Generator) -> Array:
    """An aligned crop as a recogniser sees it: (112, 112, 3) uint8."""
    face = _recoloured(_moved(crop, random), random)
    for change, chance in ((_side_lit, 0.2), (_blurred, 0.15), (_covered, 0.3)):
        if random.random() < chance:
            face = change(face, random)
    return face


def _moved(crop: Array, random: np.random.Generator) -> Array:
    """Turned, scaled, shifted, stretched and mirrored: mostly a little, sometimes much."""
    strength = 2 if random.random() < 0.2 else 1
    angle, scale, stretch, right, down = strength * random.normal(0, [0.06, 0.045, 0.025, 1.7, 1.7])
    turn = cmath.rect(np.exp(scale), angle)
    a, b = FROM_CROP
    matrix = affine(a * turn, (b - MIDDLE) * turn + complex(right, down))
    matrix *= [[random.choice([-1, 1]) * np.exp(stretch)], [np.exp(-stretch)]]
    matrix[:, 2] += MIDDLE.real
    return cv2.warpAffine(crop, matrix, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE)


def _recoloured(face: Array, random: np.random.Generator) -> Array:
    is_grey = random.random() < 0.15
    saturation = 0 if is_grey else random.uniform(0.6, 1.3)
    tint = np.exp(random.normal(0, 0.15) + random.normal(0, 0 if is_grey else 0.04, (3, 1)))
    face = cv2.transform(face, tint * (saturation * np.eye(3) + (1 - saturation) * LUMINANCE))
    gamma = np.exp(random.normal(0, 0.2))
    return cv2.LUT(face, np.rint(255 * np.linspace(0, 1, 256) ** gamma).astype(np.uint8))


def _side_lit(face: Array, random: np.random.Generator) -> Array:
    light = np.exp(random.normal(-0.2, 0.4, (2, 3, 1))).repeat(3, axis=2).astype(np.float32)
    return cv2.multiply(face, cv2.resize(light, (SIDE, SIDE)), dtype=cv2.CV_8U)


def _blurred(face: Array, random: np.random.Generator) -> Array:
    return cv2.GaussianBlur(face, (0, 0), random.uniform(0.6, 1.8))


def _covered(face: Array, random: np.random.Generator) -> Array:
    height, width = random.integers(SIDE // 6, SIDE // 2, 2)
    top, left = random.integers([SIDE - height, SIDE - width])
    face[top : top + height, left : left + width] = random.integers(256) * random.uniform(0.7, 1, 3)
    return face
