"""The `network` step: what a face recogniser makes of each aligned crop."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Literal, Self

import cv2
import numpy as np
from annotated_types import MinLen

from facegender.faces.align import CROP_SIDE, resize
from facegender.features.feature import Feature
from facegender.features.recogniser import Recogniser, open_recogniser, view
from facegender.numerics.arrays import Array
from facegender.numerics.matrix import unit_rows

MIRRORED = [(1.0, -1)]  # each view's zoom, and -1 to mirror it
ZOOMED = [(zoom, side) for zoom in (0.92, 1.08) for side in (1, -1)]
# More views of a face, and the confidence in its gender below which they are taken.
FURTHER_VIEWS = {
    "one": [],
    "mirrored": [(MIRRORED, np.inf)],
    "until_sure": [(MIRRORED, 0.9), (ZOOMED, 0.7)],
}

Output = Literal["gender", "hidden", "embedding"]


@dataclass
class Network(Feature):
    """The network's `outputs` side by side. One that has none of them gives its embedding.

    `gender` is a probability for each label, and `embedding` has unit length. The values are
    averaged over `views` of the face, each of which takes as long as the first.
    """

    outputs: Annotated[list[Output], MinLen(1)] = field(default_factory=lambda: ["embedding"])
    views: Literal["one", "mirrored", "until_sure"] = "mirrored"

    pretrained: ClassVar[bool] = True
    usual_preprocess: ClassVar[dict[str, Any]] = {"size": CROP_SIDE, "colour": True}

    def use(self, recogniser: Recogniser | str) -> Self:
        """Run this network, or the ONNX file at this path, in place of the built-in one."""
        self._recogniser = (
            recogniser if isinstance(recogniser, Recogniser) else open_recogniser(str(recogniser))
        )
        return self

    @property
    def recogniser(self) -> Recogniser:
        return getattr(self, "_recogniser", None) or open_recogniser("builtin")

    def transform(self, images: Array) -> Array:
        recogniser = self.recogniser
        wanted: list[str] = [name for name in self.outputs if recogniser.has(name)] or ["embedding"]
        names = list(filter(recogniser.has, dict.fromkeys([*wanted, "gender"])))
        crops, counts = [_as_crop(image) for image in images], np.ones((len(images), 1))

        def run(rows: Iterable[int], zoom: float, side: int) -> list[Array]:
            views = np.stack([view(crops[row], zoom)[:, ::side] for row in rows])
            return recogniser.run(views, *names)

        sums = dict(zip(names, run(range(len(crops)), 1, 1), strict=True))
        for views, below in FURTHER_VIEWS[self.views]:
            rows = np.flatnonzero((sums.get("gender", counts) / counts).max(1) < below)
            for zoom, side in views if len(rows) else ():
                for total, values in zip(sums.values(), run(rows, zoom, side), strict=True):
                    total[rows] += values
                counts[rows] += 1
        parts = [unit_rows(sums[n]) if n == "embedding" else sums[n] / counts for n in wanted]
        return np.hstack(parts, dtype=np.float16)


def _as_crop(image: Array) -> Array:
    return resize(cv2.cvtColor(image, cv2.COLOR_GRAY2RGB) if image.ndim == 2 else image, CROP_SIDE)
