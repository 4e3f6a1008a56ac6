"""Uniform local binary patterns, as block histograms."""

from dataclasses import dataclass

import cv2
import numpy as np

from facegender.features.feature import Feature
from facegender.numerics.arrays import Array
from facegender.numerics.step import Count
from facegender.numerics.threads import blocks

BINS = 59
CLOCKWISE = ((-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1))
UNIFORM = [code for code in range(256) if (code ^ (code >> 1 | code << 7 & 255)).bit_count() <= 2]
BIN_OF_CODE = np.full(256, BINS - 1, np.uint8)
BIN_OF_CODE[UNIFORM] = range(BINS - 1)
PIXELS_A_BATCH = 2**17  # stays in the processor's cache


def lbp_histograms(images: Array, grid: tuple[int, int]) -> Array:
    """Count uniform LBP codes in each block: (n, h, w) uint8 -> (n, 59·rows·columns) int32.

    A neighbour that is at least the centre gives 1, clockwise from the top left, highest bit
    first. The 58 codes with at most two circular transitions have a bin each, in ascending order,
    and the rest share the last. Border pixels have no code. Block i of a side of m codes starts at
    floor(i·m / blocks), and blocks are in row order.
    """
    images = np.asarray(images)
    if images.ndim != 3 or images.dtype != np.uint8:
        raise ValueError(f"images must be (n, h, w) uint8, not {images.shape} {images.dtype}")
    count, height, width = images.shape
    rows, columns = grid
    if not (1 <= rows <= height - 2 and 1 <= columns <= width - 2):
        raise ValueError(f"a grid of {rows} x {columns} does not fit {height} x {width} images")

    block = np.add.outer(columns * _block_of(height - 2, rows), _block_of(width - 2, columns))
    block = block.astype(np.uint8 if rows * columns <= 256 else np.float32)
    shape, ranges = [rows * columns, BINS], [0, rows * columns, 0, BINS]
    histograms = np.empty((count, BINS * rows * columns), np.int32)
    for batch in blocks(count, max(PIXELS_A_BATCH // (height * width), 1)):
        bins = cv2.LUT(_codes(images[batch]), BIN_OF_CODE).astype(block.dtype, copy=False)
        for histogram, image in zip(
            histograms[batch], bins.reshape(-1, height, width), strict=True
        ):
            # The joint histogram of block and bin: twice as fast as numpy's bincount.
            histogram[:] = cv2.calcHist(
                [block, image[1:-1, 1:-1]], [0, 1], None, shape, ranges
            ).ravel()
    return histograms


def _block_of(length: int, count: int) -> Array:
    return np.repeat(np.arange(count), np.diff(np.arange(count + 1) * length // count))


def _codes(images: Array) -> Array:
    """Each pixel's code; those of the border mean nothing. As one long row, a shift is a slice."""
    width = images.shape[2]
    pixels = images.ravel()
    codes = np.zeros_like(pixels)
    start, stop = width + 1, len(pixels) - width - 1
    inner = codes[start:stop]
    for down, right in CLOCKWISE:
        shift = down * width + right
        inner += inner
        inner += (pixels[start + shift : stop + shift] >= pixels[start:stop]).view(np.uint8)
    return codes.reshape(-1, width)


@dataclass
class Lbp(Feature):
    """Raw LBP counts on `grid` x `grid` blocks."""

    grid: Count = 8

    def check(self, size: int, colour: bool) -> None:
        if colour:
            raise ValueError("lbp reads grey images: set preprocess.colour to false")
        if self.grid > size - 2:
            raise ValueError(f"lbp.grid {self.grid} does not fit images of {size} pixels")

    def transform(self, images: Array) -> Array:
        height, width = (-(-(side - 2) // self.grid) for side in images.shape[1:3])
        counts = lbp_histograms(images, (self.grid, self.grid))
        return counts.astype(np.min_scalar_type(height * width))
