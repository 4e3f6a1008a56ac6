"""Image files and arrays as upright 8-bit RGB, decoded no larger than the reader needs."""

import io
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

import cv2
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from facegender.errors import UnusableImageError
from facegender.files.storage import opened
from facegender.numerics.arrays import Array

MAX_PIXELS = 250_000_000
MAX_BYTES = 2**30
FIRST_SIDE = 640  # enough pixels to detect on, so that most photos are decoded only once
TOLERATED_BLUR = 1.3  # enlarging this much costs no accuracy, and can spare a second decoding
# Pillow would also hand PostScript to an interpreter; only plain raster formats are let in.
COMMON_FORMATS = ("JPEG", "PNG", "PPM", "BMP", "GIF")
OTHER_FORMATS = ("TIFF", "WEBP", "AVIF", "JPEG2000", "HEIF")
TURNS: dict[object, Image.Transpose] = {  # by EXIF orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

warnings.filterwarnings("ignore", module="PIL.TiffImagePlugin")  # on tags that nothing here reads
Image.MAX_IMAGE_PIXELS = None  # MAX_PIXELS replaces it: Pillow's limit is below a phone's sensor

Picture = str | os.PathLike[str] | bytes | Image.Image | Array


class Photo:
    """A picture that can be had at several sizes.

    `source` is a path, a file's bytes, a Pillow image, or an array of shape (h, w), (h, w, 3) in
    RGB order or (h, w, 4).
    """

    def __init__(self, source: Picture) -> None:
        self._source = source
        self._finer: dict[int, tuple[Array, float]] = {}
        with _failures_explained():
            try:
                self._first = self._decoded(None)
            except OSError as error:
                self._first = self._without_its_end_marker(error)

    def shrunk(self, factor: float) -> tuple[Array, float]:
        """The pixels, up to about `factor` times smaller, and the exact factor."""
        pixels, reduction = self._first
        if reduction > max(factor * TOLERATED_BLUR, 1):
            finer = 2 ** max(int(np.log2(factor * TOLERATED_BLUR)), 0)
            if finer not in self._finer:
                with _failures_explained():
                    self._finer[finer] = self._decoded(finer)
            pixels, reduction = self._finer[finer]
        step = min(int(factor / reduction), *pixels.shape[:2])
        if step < 2:
            return pixels, reduction
        height, width = (side // step for side in pixels.shape[:2])
        whole = pixels[: height * step, : width * step]  # a whole ratio is OpenCV's fast path
        return cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA), reduction * step

    def _decoded(self, reduction: int | None) -> tuple[Array, float]:
        with self._open() as image:
            return self._decode(image, reduction or max(max(image.size) // FIRST_SIDE, 1))

    def _without_its_end_marker(self, error: OSError) -> tuple[Array, float]:
        """A JPEG that lacks nothing else gives the same pixels, whatever is put after it."""
        source = self._source
        if "truncated" not in str(error) or isinstance(source, np.ndarray | Image.Image):
            raise error
        content, tries = source if isinstance(source, bytes) else read_file(source), []
        for filler in (b"\x00", b"\x6d") if content.startswith(b"\xff\xd8") else ():
            self._source = content + 64 * filler + b"\xff\xd9"
            tries.append(self._decoded(None))
        if not tries or not np.array_equal(tries[0][0], tries[1][0]):
            raise error
        return tries[0]

    @contextmanager
    def _open(self) -> Iterator[Image.Image]:
        if isinstance(self._source, np.ndarray):
            yield _from_array(self._source)
            return
        if isinstance(self._source, Image.Image):
            yield self._source.copy()
            return
        # Given a name, Pillow maps some files into memory, and then misreads a rotated TIFF.
        source = self._source
        with io.BytesIO(source) if isinstance(source, bytes) else opened(source) as file:
            try:
                image = Image.open(file, formats=COMMON_FORMATS)
            except UnidentifiedImageError:
                _register_heif()
                image = Image.open(file, formats=OTHER_FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise UnusableImageError(
                    f"too large: {image.width} x {image.height} pixels, "
                    f"above the limit of {MAX_PIXELS // 10**6} megapixels"
                )
            yield image

    def _decode(self, image: Image.Image, reduction: int) -> tuple[Array, float]:
        """Also sets `size`: the upright width and height at full resolution."""
        width, height = image.size
        wanted = (max(width // reduction, 1), max(height // reduction, 1))
        drafted = image.draft(None, wanted) if image.format in ("JPEG", "MPO") else None
        image.load()  # which turns a TIFF upright by itself
        orientation = _orientation(image)
        sideways = orientation in (5, 6, 7, 8)
        image = image.transpose(TURNS[orientation]) if orientation in TURNS else image
        if drafted is None:
            self.size = image.size
            return _rgb(image), 1.0
        self.size = (height, width) if sideways else (width, height)
        return _rgb(image), width / drafted[1][2]


def _orientation(image: Image.Image) -> object:
    """Pillow's `exif_transpose` also writes the tags back, and fails on any that is mistyped."""
    with suppress(Exception):  # damaged EXIF says nothing, and the pixels are still good
        return image.getexif().get(ExifTags.Base.Orientation)
    return None


def read_file(path: str | os.PathLike[str]) -> bytes:
    with _failures_explained(), opened(path) as file:
        if os.fstat(file.fileno()).st_size > MAX_BYTES:
            raise UnusableImageError(f"too large: above the limit of {MAX_BYTES // 2**30} GiB")
        return file.read()


@cache
def _register_heif() -> None:
    import pillow_heif

    pillow_heif.register_heif_opener()


@contextmanager
def _failures_explained() -> Iterator[None]:
    try:
        yield
    except UnusableImageError:
        raise
    except FileNotFoundError:
        raise UnusableImageError("missing: no such file") from None
    except UnidentifiedImageError:
        raise UnusableImageError("unreadable: not an image in a known format") from None
    except Exception as error:  # decoders answer damaged files with all kinds of exception
        reason = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise UnusableImageError(f"unreadable: {reason}") from None


def _from_array(pixels: Array) -> Image.Image:
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    if not pixels.size or pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,), (4,)):
        raise UnusableImageError(f"unreadable: an array of shape {pixels.shape} is not a picture")
    return Image.fromarray(_eight_bit(pixels))


def _eight_bit(pixels: Array) -> Array:
    """Scale by the range in use: 0 to 1 for fractions, or 8 to 16 bits."""
    if pixels.dtype == np.uint8:
        return pixels
    top = pixels.max()
    white = 1 if top <= 1 else 2 ** max(int(top).bit_length(), 8) - 1
    return np.asarray(np.rint(np.clip(pixels, 0, None) * np.float32(255 / white)), np.uint8)


def _rgb(image: Image.Image) -> Array:
    if image.mode.startswith(("I", "F")):  # Pillow's own conversion clips these at 255
        image = Image.fromarray(_eight_bit(np.asarray(image)))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
