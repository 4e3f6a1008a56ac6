"""The image itself as a vector."""

from dataclasses import dataclass

from facegender.features.feature import Feature
from facegender.numerics.arrays import Array


@dataclass
class Pixels(Feature):
    """Pixel values in row order."""

    def transform(self, images: Array) -> Array:
        return images.reshape(len(images), -1)
