"""Pooled responses of a fixed Gabor bank, to brightness or to colour.

Being fixed, they are computed once for all folds, and no test image can shape them.
"""

from dataclasses import dataclass, field
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Ge, MinLen
from numpy.lib.stride_tricks import sliding_window_view

from facegender.features.feature import Feature
from facegender.numerics.arrays import Array
from facegender.numerics.step import Count
from facegender.numerics.threads import blocks

PIXELS_A_BAND = 2048  # stays in the processor's cache

Wavelengths = Annotated[list[Annotated[float, Ge(2.5)]], MinLen(1)]


@dataclass
class Gabor(Feature):
    """Even and odd filters at each wavelength (in pixels) and orientation.

    Responses are divided by the local contrast, split by sign, thresholded, averaged over a
    `grid` x `grid` of overlapping cells, square-rooted and stored as bytes.
    """

    grid: Count = 8
    orientations: Count = 6
    wavelengths: Wavelengths = field(default_factory=lambda: [3.2, 6.0])

    window: ClassVar[int] = 7
    noise: ClassVar[float] = 30.0  # contrast well below its root is not amplified
    threshold: ClassVar[float] = 0.8

    def check(self, size: int, colour: bool) -> None:
        if self.grid > size - self.window + 1:
            raise ValueError(f"a grid of {self.grid} does not fit images of {size} pixels")

    def transform(self, images: Array) -> Array:
        filters = self._filters()
        down, across = (self._cells(side - self.window + 1) for side in images.shape[1:3])
        pooled = [
            [self._pool(plane, filters, down, across) for plane in self._planes(image)]
            for image in images
        ]
        roots = np.sqrt(np.maximum(np.reshape(pooled, (len(images), -1)), 0))
        return np.asarray(np.rint(np.minimum(160 * roots, 255)), np.uint8)

    def _planes(self, image: Array) -> list[Array]:
        return [image.astype(np.float32) if image.ndim == 2 else image.mean(2, dtype=np.float32)]

    def _pool(self, plane: Array, filters: Array, down: Array, across: Array) -> Array:
        height, width = down.shape[1], across.shape[1]
        windows = sliding_window_view(plane, (height, width))
        above, below = np.zeros((2, len(filters), self.grid, width), np.float32)
        for band in blocks(height, max(PIXELS_A_BAND // width, 1)):
            responses = filters @ windows[:, :, band].reshape(self.window**2, -1)
            energy = np.einsum("fp,fp->p", responses, responses) / len(filters)
            responses /= np.sqrt(energy + self.noise)
            maps = responses.reshape(len(filters), -1, width)
            above += down[:, band] @ maps.clip(self.threshold, np.inf)
            below -= down[:, band] @ maps.clip(-np.inf, -self.threshold)
        return np.asarray(np.vstack([above, below]) @ across.T - self.threshold)

    def _filters(self) -> Array:
        """(filters, window²), each of zero mean and unit length."""
        y, x = np.mgrid[: self.window, : self.window] - (self.window - 1) / 2
        bank = []
        for wavelength in self.wavelengths:
            envelope = np.exp(-(x**2 + y**2) / (2 * (0.5 + 0.22 * wavelength) ** 2))
            for angle in np.arange(self.orientations) * np.pi / self.orientations:
                phase = 2 * np.pi * (x * np.cos(angle) + y * np.sin(angle)) / wavelength
                for wave in (np.cos(phase), np.sin(phase)):
                    kernel = envelope * (wave - np.average(wave, weights=envelope))
                    bank.append(kernel.ravel() / np.linalg.norm(kernel))
        return np.array(bank, np.float32)

    def _cells(self, length: int) -> Array:
        """(grid, length) triangular weights that sum to 1, so a small shift changes little."""
        position = (np.arange(length) + 0.5) * self.grid / length - 0.5
        weights = np.maximum(1 - np.abs(np.subtract.outer(np.arange(self.grid), position)), 0)
        return np.asarray(weights / weights.sum(1, keepdims=True), np.float32)


@dataclass
class Chroma(Gabor):
    """The same on log(red/green) and log(blue/green): colour edges, whatever the light's tint."""

    orientations: Count = 4
    wavelengths: Wavelengths = field(default_factory=lambda: [6.0])

    window: ClassVar[int] = 5
    noise: ClassVar[float] = 4.0
    threshold: ClassVar[float] = 0.3

    def check(self, size: int, colour: bool) -> None:
        super().check(size, colour)
        if not colour:
            raise ValueError("chroma reads colour images: set preprocess.colour to true")

    def _planes(self, image: Array) -> list[Array]:
        red, green, blue = np.moveaxis(100 * np.log(image.astype(np.float32) + 16), 2, 0)
        return [red - green, blue - green]
