"""Running an ONNX face recogniser: the built-in network, or any file with its interface.

It takes (n, 3, 112, 112) RGB floats from 0 to 255, on the ArcFace template, and gives an embedding
to compare by cosine. Networks that this project trains have further outputs.
"""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from facegender.errors import InputError
from facegender.faces.align import TEMPLATE, affine, similarity
from facegender.numerics.arrays import Array
from facegender.numerics.runtime import as_input, session

BUILTIN = Path(__file__).parents[1] / "network" / "builtin.onnx"
SIDE = 112
ARCFACE = np.array([38.3 + 51.7j, 73.5 + 51.5j, 56.0 + 71.7j, 41.5 + 92.4j, 70.7 + 92.2j])
FROM_CROP = similarity(TEMPLATE, ARCFACE)


def network_file(setting: str) -> Path:
    """The file that `builtin`, or a path, stands for."""
    path = BUILTIN if setting == "builtin" else Path(setting)
    if not path.is_file():
        raise InputError(f"network: {setting!r} is not builtin or the path of an ONNX file")
    return path


def weights_digest(weights: bytes) -> str:
    return hashlib.sha256(weights).hexdigest()[:16]


def view(crop: Array) -> Array:
    """What a recogniser sees of an aligned crop."""
    return cv2.warpAffine(crop, affine(*FROM_CROP), (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE)


class Recogniser:
    """One instance serves any number of threads."""

    def __init__(self, weights: bytes) -> None:
        self.weights = weights
        try:
            self._session = session(weights)
            self._input = self._session.get_inputs()[0].name
            names = [output.name for output in self._session.get_outputs()]
            self._names = {name: name for name in names} | {"embedding": names[0]}
            self.run(np.zeros((1, SIDE, SIDE, 3), np.uint8), "embedding")
        except Exception:  # ONNX Runtime's errors share no base class
            raise InputError(
                f"network: this is not an ONNX file that takes (n, 3, {SIDE}, {SIDE}) floats"
            ) from None

    def __reduce__(self) -> tuple[Any, ...]:
        return Recogniser, (self.weights,)

    @property
    def digest(self) -> str:
        return weights_digest(self.weights)

    @property
    def metadata(self) -> dict[str, str]:
        return dict(self._session.get_modelmeta().custom_metadata_map)

    def has(self, output: str) -> bool:
        return output in self._names

    def run(self, views: Array, *outputs: str) -> list[Array]:
        """(n, 112, 112, 3) uint8 -> an (n, d) array for each output. `embedding` is the first.

        A face at a time is no slower on a CPU, and its values do not depend on its neighbours.
        """
        names = [self._names[output] for output in outputs]
        results = [self._session.run(names, {self._input: as_input(view)}) for view in views]
        return [np.reshape(column, (len(views), -1)) for column in zip(*results, strict=True)]


def open_recogniser(setting: str) -> Recogniser:
    """`builtin`, or the path of an ONNX file."""
    return _builtin() if setting == "builtin" else Recogniser(network_file(setting).read_bytes())


@cache
def _builtin() -> Recogniser:
    return Recogniser(BUILTIN.read_bytes())
