"""What a network of this project knows about its training, kept in its ONNX file's metadata."""

import base64
import io

import numpy as np

from facegender.faces.seen import SeenPhotos
from facegender.features.recogniser import Recogniser
from facegender.numerics.arrays import Array

MOST_STRANGERS = 1500


def as_metadata(trained_on: SeenPhotos, held_back_embeddings: Array) -> dict[str, str]:
    strangers = held_back_embeddings[:MOST_STRANGERS]
    strangers = np.rint(127 * strangers / np.abs(strangers).max(1, keepdims=True)).astype(np.int8)
    return {"trained_on": _as_text(trained_on.state()), "strangers": _as_text({"all": strangers})}


def trained_on(recogniser: Recogniser) -> SeenPhotos | None:
    """None for a network from elsewhere, which does not say."""
    text = recogniser.metadata.get("trained_on")
    return SeenPhotos().restore(_as_arrays(text)) if text else None


def strangers(recogniser: Recogniser) -> Array:
    """Embeddings of faces that it was not trained on, each on a scale of its own."""
    return _as_arrays(recogniser.metadata["strangers"])["all"].astype(np.float32)


def _as_text(arrays: dict[str, Array]) -> str:
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, **arrays)
    return base64.b85encode(file.getvalue()).decode()


def _as_arrays(text: str) -> dict[str, Array]:
    return dict(np.load(io.BytesIO(base64.b85decode(text)), allow_pickle=False))
