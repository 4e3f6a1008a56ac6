"""What `predict` takes, as a list of named pictures and videos."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import BinaryIO, NamedTuple

import numpy as np
from PIL import Image

from facegender.errors import InputError
from facegender.faces.decode import Picture
from facegender.faces.video import VIDEO
from facegender.raw.listing import find_images, printable

Inputs = Picture | BinaryIO | Iterable[Picture | BinaryIO]


class Named(NamedTuple):
    name: str  # for the `file` column
    picture: Picture
    time: float | None = None  # of a frame

    @property
    def is_video(self) -> bool:
        return isinstance(self.picture, str | os.PathLike) and bool(VIDEO.search(self.name))


def named_inputs(inputs: Inputs) -> list[Named]:
    """Folders are searched."""
    items = inputs if isinstance(inputs, Iterable) and not _is_one(inputs) else [inputs]
    return [named for number, item in enumerate(items) for named in _named(item, number)]


def _is_one(inputs: object) -> bool:
    if isinstance(inputs, np.ndarray):
        is_picture = inputs.ndim < 3 or (inputs.ndim == 3 and inputs.shape[2] <= 4)
        return is_picture and inputs.dtype.kind not in "OU"
    return isinstance(inputs, str | bytes | bytearray | memoryview | Mapping) or hasattr(
        inputs, "read"
    )


def _named(item: object, number: int) -> Iterator[Named]:
    if isinstance(item, str | os.PathLike):
        name = printable(os.fspath(item))
        if os.path.isdir(item):
            for below, path in find_images(os.fspath(item)).items():
                yield Named(os.path.join(name, below), path)
        else:
            yield Named(name, item)
    elif isinstance(item, bytes | bytearray | memoryview):
        yield Named(f"bytes {number}", bytes(item))
    elif isinstance(item, Image.Image):
        yield Named(f"image {number}", item)
    elif hasattr(item, "__array__"):
        yield Named(f"array {number}", np.asarray(item))
    elif hasattr(item, "read") and not hasattr(item, "encoding"):
        own = getattr(item, "name", None)
        yield Named(printable(own) if isinstance(own, str) else f"file {number}", item.read())
    else:
        raise InputError(
            "predict takes paths, bytes, files opened in binary mode, Pillow images and arrays, or "
            f"a list of these, and not {type(item).__name__}"
        )
