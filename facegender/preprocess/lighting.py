"""Evening out the light on a grey image."""

import cv2
import numpy as np

from facegender.numerics.arrays import Array


def hg(image: Array) -> Array:
    """HG: histogram equalisation of the whole image."""
    return cv2.equalizeHist(image)


def rhg(image: Array) -> Array:
    """RHG: histogram equalisation of each quadrant, put back together."""
    return np.block(
        [
            [hg(part) for part in np.array_split(half, 2, axis=1)]
            for half in np.array_split(image, 2)
        ]
    )


def tan_triggs(image: Array) -> Array:
    """Gamma, difference of Gaussians and contrast equalisation (Tan and Triggs 2010)."""
    light = (image.astype(np.float32) + 1) ** 0.2
    detail = cv2.GaussianBlur(light, (0, 0), 0.7) - cv2.GaussianBlur(light, (0, 0), 2.0)
    for ceiling in (np.inf, 10):
        detail /= np.mean(np.minimum(np.abs(detail), ceiling) ** 0.1) ** 10 + 1e-6
    return np.asarray(np.rint(127.5 + 127.5 * np.tanh(detail / 10)), np.uint8)


EQUALISERS = {"hg": hg, "rhg": rhg, "tan_triggs": tan_triggs}
