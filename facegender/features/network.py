"""The `network` step: what a face recogniser makes of each aligned crop."""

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

SURE = 0.9  # the confidence in a face's gender above which its mirror image is not worth its time

Output = Literal["gender", "hidden", "embedding"]


@dataclass
class Network(Feature):
    """The network's `outputs` side by side. One that has none of them gives its embedding.

    `gender` is a probability for each label, and `embedding` has unit length. `views` says
    whether the values are averaged with those of the mirror image: never, always, or if unsure.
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
        views, counts = np.stack([view(_as_crop(i)) for i in images]), np.ones((len(images), 1))
        sums = dict(zip(names, recogniser.run(views, *names), strict=True))
        is_mirrored = np.full(len(images), self.views == "mirrored")
        if self.views == "until_sure" and "gender" in sums:
            is_mirrored = sums["gender"].max(1) < SURE
        if is_mirrored.any():
            mirrored = recogniser.run(views[is_mirrored][:, :, ::-1], *names)
            for total, values in zip(sums.values(), mirrored, strict=True):
                total[is_mirrored] += values
            counts[is_mirrored] += 1
        parts = [unit_rows(sums[n]) if n == "embedding" else sums[n] / counts for n in wanted]
        return np.hstack(parts, dtype=np.float16)


def _as_crop(image: Array) -> Array:
    return resize(cv2.cvtColor(image, cv2.COLOR_GRAY2RGB) if image.ndim == 2 else image, CROP_SIDE)
