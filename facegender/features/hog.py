"""Histograms of oriented gradients (Dalal and Triggs 2005)."""

from dataclasses import dataclass

import cv2
import numpy as np

from facegender.faces.opencv import require_contrib
from facegender.features.feature import Feature
from facegender.numerics.arrays import Array
from facegender.numerics.step import Count


@dataclass
class Hog(Feature):
    """Signed gradients in `bins` directions, in overlapping blocks of 2 x 2 cells, as bytes."""

    cell: Count = 8
    bins: Count = 12

    def check(self, size: int, colour: bool) -> None:
        if size % self.cell or size < 2 * self.cell:
            raise ValueError(f"hog.cell {self.cell} must divide {size} pixels into 2 or more cells")

    def require(self) -> None:
        require_contrib()

    def transform(self, images: Array) -> Array:
        self.require()
        window, cell = (images.shape[2], images.shape[1]), (self.cell, self.cell)
        block = (2 * self.cell, 2 * self.cell)
        descriptor = cv2.HOGDescriptor(
            window, block, cell, cell, self.bins, _gammaCorrection=True, _signedGradient=True
        )
        values = np.array([descriptor.compute(image) for image in images])
        return np.asarray(np.rint(values * 255), np.uint8)
