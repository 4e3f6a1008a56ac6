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

SURE = 0.9  # of the gender: above it, the mirror image hardly ever changes the answer

Output = Literal["gender", "hidden", "embedding"]


@dataclass
class Network(Feature):
    """The network's `outputs` side by side. One that has none of them gives its embedding.

    `gender` is a probability for each label, and `embedding` has unit length. `mirror` says when
    the values are averaged with those of the mirror image, which takes as long again.
    """

    outputs: Annotated[list[Output], MinLen(1)] = field(default_factory=lambda: ["embedding"])
    mirror: Literal["always", "unsure", "never"] = "always"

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
        recogniser, views = self.recogniser, np.stack([_view(image) for image in images])
        wanted: list[str] = [name for name in self.outputs if recogniser.has(name)] or ["embedding"]
        names = list(dict.fromkeys(wanted + ["gender"] * recogniser.has("gender")))
        values = dict(zip(names, recogniser.run(views, *names), strict=True))

        twice = np.full(len(views), self.mirror != "never")
        if self.mirror == "unsure" and "gender" in values:
            twice = values["gender"].max(1) < SURE
        if twice.any():
            mirrored = recogniser.run(views[twice, :, ::-1], *names)
            for first, second in zip(values.values(), mirrored, strict=True):
                first[twice] = (first[twice] + second) / 2
        parts = [unit_rows(values[n]) if n == "embedding" else values[n] for n in wanted]
        return np.hstack(parts, dtype=np.float16)


def _view(image: Array) -> Array:
    image = cv2.cvtColor(image, cv2.COLOR_GRAY2RGB) if image.ndim == 2 else image
    return view(resize(image, CROP_SIDE))
