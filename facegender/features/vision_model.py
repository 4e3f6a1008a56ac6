"""A pretrained vision model from Hugging Face, as a function from images to feature maps."""

import inspect
import os
from typing import Any

import numpy as np

from facegender.errors import InputError
from facegender.numerics.arrays import Array

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


def fetch(model: str) -> None:
    """Into Hugging Face's cache, for machines that share it and have no network."""
    from huggingface_hub import snapshot_download

    try:
        snapshot_download(model, allow_patterns=["*.json", "model*.safetensors"])
    except (OSError, ValueError) as error:
        raise _refused(model, "cannot be fetched; give a local folder", error) from None


class VisionModel:
    """No code and no pickle is loaded. Of CLIP and its kind, the image half is used."""

    def __init__(self, model: str) -> None:
        import torch
        import transformers

        from facegender.numerics.devices import chosen_device, has_bfloat16

        torch.set_num_threads(1)  # batches are spread over threads instead, as everywhere
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            whole = transformers.AutoModel.from_pretrained(
                model, use_safetensors=True, trust_remote_code=False
            )
            processor = transformers.ImageProcessingMixin.get_image_processor_dict(model)[0]
        except ImportError as error:
            raise _refused(model, "needs timm, or another package; choose another", error) from None
        except (OSError, ValueError) as error:
            raise _refused(model, "cannot be loaded; give a local folder", error) from None
        self.name, self.device = model, chosen_device()
        is_halved = self.device.type == "cpu" and has_bfloat16(self.device)
        self._type = torch.bfloat16 if is_halved else torch.float32
        self._network = getattr(whole, "vision_model", whole).eval().to(self.device, self._type)
        self._mean = np.asarray(processor.get("image_mean", 0.5), np.float32)
        self._deviation = np.asarray(processor.get("image_std", 0.5), np.float32)
        if getattr(self._network.config, "mask_ratio", None) is not None:
            raise _refused(model, "shuffles and hides patches at random, as ViT-MAE does")

    def pooled(self, images: Array, grid: int) -> Array:
        """(n, h, w, 3) uint8 -> the last feature map, averaged over `grid` x `grid` cells."""
        import torch

        pixels = (images.astype(np.float32) / 255 - self._mean) / self._deviation
        batch = torch.from_numpy(pixels).permute(0, 3, 1, 2).to(self.device, self._type)
        with torch.inference_mode():
            cells = torch.nn.functional.adaptive_avg_pool2d(self._maps(batch).float().cpu(), grid)
        return np.asarray(cells.flatten(1).numpy(), np.float16)

    def _maps(self, batch: Any) -> Any:
        options = {"interpolate_pos_encoding": True}
        if not options.keys() & inspect.signature(self._network.forward).parameters:
            options = {}
        try:
            hidden = self._network(pixel_values=batch, **options).last_hidden_state
        except (ValueError, TypeError, AttributeError, RuntimeError) as error:
            fault = f"gives no feature map for images of {batch.shape[2]} pixels"
            raise _refused(self.name, fault, error) from None
        if hidden.ndim == 4:
            return hidden
        # A transformer's tokens: those of the patches come last.
        patch, side = getattr(self._network.config, "patch_size", 1), int(hidden.shape[1] ** 0.5)
        side = min(side, batch.shape[2] // patch)
        return hidden[:, -side * side :].mT.unflatten(2, (side, side))


def _refused(model: str, fault: str, error: Exception | None = None) -> InputError:
    reason = f" ({(str(error).strip() or type(error).__name__).splitlines()[0]})" if error else ""
    return InputError(f"embedding.model: {model} {fault}{reason}")
