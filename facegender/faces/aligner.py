"""Detection and alignment as one step, for notebooks."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from facegender.errors import InputError, UnusableImageError
from facegender.faces.decode import Picture
from facegender.faces.detect import make_detector
from facegender.faces.weights import detector_kind, detector_weights
from facegender.numerics.arrays import Array
from facegender.numerics.step import ImageStep
from facegender.numerics.threads import each


@dataclass
class Aligner(ImageStep):
    """`detector` is `yunet`, a path to its ONNX file, `haar` or `none`."""

    detector: str = "yunet"

    def transform(self, images: Iterable[Picture]) -> Array:
        """Paths or arrays -> (n, 128, 128, 3) crops of their main faces. Each must have a face."""
        detector = make_detector(detector_kind(self.detector), detector_weights(self.detector))

        def crop(numbered: tuple[int, Picture]) -> Array:
            number, image = numbered
            try:
                return next(detector.crops(image)).crop
            except UnusableImageError as error:
                name = image if isinstance(image, str | os.PathLike) else f"image {number}"
                raise InputError(f"{name}: {error}") from None

        return np.stack(each(crop, enumerate(images)))
