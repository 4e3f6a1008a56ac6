"""Embeddings from a pretrained vision model, for the optional `deep` recipe."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from typing import ClassVar

import numpy as np

from facegender.errors import InputError
from facegender.features.feature import Feature
from facegender.features.vision_model import VisionModel
from facegender.numerics.arrays import Array
from facegender.numerics.step import Count
from facegender.numerics.threads import blocks

INSTALL = "pip install '.[deep]' in a clone, or pip install 'facegender[deep] @ git+URL'"
_own_thread = ThreadPoolExecutor(1)  # an accelerator such as Apple's must be driven from one
_load = cache(VisionModel)


@dataclass
class Embedding(Feature):
    """The model's last feature map, averaged over `grid` x `grid` cells.

    `model` is a Hugging Face id or a local folder. No code and no pickle is loaded from it.
    """

    model: str = "facebook/dinov2-small"
    grid: Count = 4

    pretrained: ClassVar[bool] = True

    def check(self, size: int, colour: bool) -> None:
        if not colour:
            raise ValueError("embedding reads colour images: set preprocess.colour to true")

    def require(self) -> None:
        if not (find_spec("torch") and find_spec("transformers")):
            raise InputError(f"embeddings need the deep extra: {INSTALL}")

    def outside_files(self) -> str | None:
        return self.model if os.path.isdir(self.model) else None

    def transform(self, images: Array) -> Array:
        self.require()
        model = _own_thread.submit(_load, self.model).result()
        if model.device.type == "cpu":
            parts = [model.pooled(images[block], self.grid) for block in blocks(len(images), 1)]
        else:
            work = (images[block] for block in blocks(len(images), 64))
            parts = list(_own_thread.map(lambda batch: model.pooled(batch, self.grid), work))
        return np.concatenate(parts)
