"""Embeddings from a pretrained vision model, for the optional `deep` recipe."""

import os
import threading
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from typing import Any, ClassVar

import numpy as np

from facegender.errors import InputError
from facegender.features.feature import Feature
from facegender.numerics.arrays import Array
from facegender.numerics.step import Count
from facegender.numerics.threads import blocks

INSTALL = "pip install '.[deep]' in a clone, or pip install 'facegender[deep] @ git+URL'"
_loading = threading.Lock()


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
        with _loading:
            network, mean, deviation = _load(self.model)
        batches = blocks(len(images), 1 if network.device.type == "cpu" else 64)
        pixels = (images[block].astype(np.float32) / 255 for block in batches)
        return np.concatenate(
            [self._embed(network, (batch - mean) / deviation) for batch in pixels]
        )

    def _embed(self, network: Any, pixels: Array) -> Array:
        import torch

        batch = torch.from_numpy(pixels).permute(0, 3, 1, 2).to(network.device, network.dtype)
        patch = getattr(network.config, "patch_size", None)
        options = {"interpolate_pos_encoding": True} if network.config.model_type == "vit" else {}
        with torch.inference_mode():
            hidden = network(pixel_values=batch, **options).last_hidden_state.float()
            if hidden.ndim == 3:  # a transformer's tokens: those of the patches come last
                side = batch.shape[2] // patch if patch else int(hidden.shape[1] ** 0.5)
                side = min(side, int(hidden.shape[1] ** 0.5))
                hidden = hidden[:, -side * side :].mT.unflatten(2, (side, side))
            pooled = torch.nn.functional.adaptive_avg_pool2d(hidden.cpu(), self.grid)
        return np.asarray(pooled.flatten(1).numpy(), np.float16)


@cache
def _load(model: str) -> tuple[Any, Array, Array]:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import torch
    import transformers

    from facegender.numerics.devices import fastest_device, has_bfloat16

    torch.set_num_threads(1)  # batches are spread over threads instead, as everywhere
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        network = transformers.AutoModel.from_pretrained(
            model, use_safetensors=True, trust_remote_code=False
        )
        processor, _ = transformers.ImageProcessingMixin.get_image_processor_dict(model)
    except (OSError, ValueError) as error:
        reason = str(error).splitlines()[0]
        raise InputError(
            f"embedding.model: cannot load {model}; give a local folder ({reason})"
        ) from None
    device = fastest_device()
    is_halved = device.type == "cpu" and has_bfloat16(device)
    network = network.eval().to(device, torch.bfloat16 if is_halved else torch.float32)
    mean, deviation = processor.get("image_mean", 0.5), processor.get("image_std", 0.5)
    return network, np.asarray(mean, np.float32), np.asarray(deviation, np.float32)
