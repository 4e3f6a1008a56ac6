"""Laying one crop over another, to see whether they are one picture.

Two portraits from one sitting can agree nearly everywhere, and differ only in a smile or a blink.
So the test is how well the least alike part of the face agrees.
"""

from typing import NamedTuple

import cv2
import numpy as np

from facegender.faces.align import CROP_SIDE, within_photo
from facegender.numerics.arrays import Array

FEATURES = np.s_[36:108, 28:100]  # of an aligned crop: the eyes, nose and mouth
# Coarse to fine: how many times smaller, the part compared, and the correlation needed to go on.
STAGES = ((8, np.s_[2:14, 2:14], 0.0), (4, np.s_[6:26, 6:26], 0.7), (2, np.s_[18:54, 14:50], 0.8))
STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 1e-3)
LEAST_AGREEMENT = 0.93  # a small, much compressed copy reaches it; a changed expression does not


class Layer(NamedTuple):
    """A grey crop, and 1 where it shows the photo rather than its smeared edge."""

    grey: Array
    real: Array

    @staticmethod
    def of(crop: Array, pose: Array) -> "Layer":
        return Layer(cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY), within_photo(pose))

    def mirrored(self) -> "Layer":
        return Layer(*(cv2.flip(plane, 1) for plane in self))


def are_one_picture(first: Layer, second: Layer) -> bool:
    """Judged once the second is moved onto the first and their tones and blur match."""
    move = _registration(first, second)
    if move is None:
        return False
    size, how = (CROP_SIDE, CROP_SIDE), cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    grey, real = (cv2.warpAffine(plane, move, size, flags=how) for plane in second)
    shared = cv2.erode(first.real & real, np.ones((7, 7)))[FEATURES] > 0
    if shared.mean() < 0.5:
        return False
    pair = first.grey[FEATURES], grey[FEATURES]
    # Either may be the one that has lost its highlights or its sharpness.
    return any(
        _least_alike(_band(_toned_like(kept, lost, shared), blur), _band(lost, 0), shared)
        >= LEAST_AGREEMENT
        for kept, lost in (pair, pair[::-1])
        for blur in (0, 1.2)
    )


def _registration(first: Layer, second: Layer) -> Array | None:
    """The affine map from the first's pixels to the second's (Evangelidis and Psarakis 2008)."""
    move = np.eye(3)
    for shrink, (rows, columns), least in STAGES:
        to_crop = np.array(
            [[shrink, 0, (shrink - 1) / 2], [0, shrink, (shrink - 1) / 2], [0, 0, 1]]
        )
        from_part = to_crop @ [[1, 0, columns.start], [0, 1, rows.start], [0, 0, 1]]
        start = (np.linalg.inv(to_crop) @ move @ from_part)[:2].astype(np.float32)
        fixed, moving = _detail(first, shrink)[rows, columns], _detail(second, shrink)
        try:
            score, found = cv2.findTransformECC(  # type: ignore[call-overload]  # no mask is fine
                fixed, moving, start, cv2.MOTION_AFFINE, STOP, None, 1
            )
            move = to_crop @ np.vstack([found, [0, 0, 1]]) @ np.linalg.inv(from_part)
        except cv2.error:  # it did not converge
            score = 0.0
        if score < least:
            return None
    return move[:2]


def _detail(layer: Layer, shrink: int) -> Array:
    side = (CROP_SIDE // shrink,) * 2
    grey, real = (cv2.resize(plane, side, interpolation=cv2.INTER_AREA) for plane in layer)
    detail = (_blurred(grey, 0.9) - _blurred(grey, 3)) * real
    energy = _blurred(detail**2, 4)
    return np.asarray(detail / np.sqrt(energy + 0.3 * energy.mean() + 1e-3))


def _toned_like(image: Array, model: Array, shared: Array) -> Array:
    """Histogram matching."""
    own, wanted = (np.bincount(plane[shared], minlength=256) for plane in (image, model))
    middle_ranks = np.maximum((2 * own.cumsum() - own - 1) // 2, 0)
    return cv2.LUT(image, np.searchsorted(wanted.cumsum(), middle_ranks, "right").astype(np.uint8))


def _band(image: Array, blur: float) -> Array:
    return np.asarray(_blurred(image, np.hypot(1.2, blur)) - _blurred(image, np.hypot(3, blur)))


def _least_alike(first: Array, second: Array, shared: Array) -> float:
    """1 less the worst local disagreement, which counts for little where both are flat."""
    first, second = (shared * band / (band[shared].std() + 1e-3) for band in (first, second))
    energy = np.sqrt(_blurred(first**2, 5) * _blurred(second**2, 5))
    disagreement = (energy - _blurred(first * second, 5)) / (energy + 1)
    return 1 - float(disagreement.max()) if energy.any() else 0.0


def _blurred(image: Array, sigma: float) -> Array:
    return cv2.GaussianBlur(image.astype(np.float32), (0, 0), sigma)
