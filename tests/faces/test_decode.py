import io
import struct

import numpy as np
import pillow_heif
import pytest
from PIL import Image
from support import portrait

from facegender.errors import UnusableImageError
from facegender.faces.decode import Photo

GREY = portrait(1)[:, :48]
PICTURE = Image.fromarray(GREY)


def exif_turned():
    exif = Image.Exif()
    exif[0x0112] = 6
    return exif


SAVERS = {
    "plain.JPG": lambda path: PICTURE.save(path, "JPEG", quality=98),
    "cmyk.jpg": lambda path: PICTURE.convert("CMYK").save(path, quality=98),
    "turned.jpg": lambda path: PICTURE.rotate(90, expand=True).save(
        path, quality=98, exif=exif_turned()
    ),
    "turned.tif": lambda path: PICTURE.rotate(90, expand=True).save(path, exif=exif_turned()),
    "alpha.png": lambda path: PICTURE.convert("RGBA").save(path),
    "palette.png": lambda path: PICTURE.convert("P").save(path),
    "deep.png": lambda path: Image.fromarray(GREY.astype(np.uint16) * 257).save(path),
    "deep.pgm": lambda path: Image.fromarray(GREY.astype(np.uint16) * 257).save(path),
    "a.pgm": PICTURE.save,
    "a.bmp": PICTURE.save,
    "a.tiff": PICTURE.save,
    "a.webp": lambda path: PICTURE.save(path, lossless=True),
    "a.heic": lambda path: pillow_heif.from_pillow(PICTURE.convert("RGB")).save(path, quality=95),
    "subject01.happy": lambda path: PICTURE.save(path, "GIF"),
}


@pytest.mark.parametrize("name", SAVERS)
def test_every_format_gives_the_same_upright_pixels(tmp_path, name):
    SAVERS[name](tmp_path / name)
    photo = Photo(tmp_path / name)
    assert photo.size == (48, 64)
    assert np.abs(photo.shrunk(1)[0] - GREY[..., None].astype(int)).mean() < 2


@pytest.mark.parametrize("array", [GREY, GREY / 255, GREY.astype(int), np.dstack([GREY] * 3)])
def test_arrays(array):
    np.testing.assert_array_equal(Photo(array).shrunk(1)[0][..., 1], GREY)


def test_a_large_jpeg_is_decoded_small_and_again_when_detail_is_wanted(tmp_path):
    PICTURE.resize((3000, 4000)).save(tmp_path / "large.jpg", exif=exif_turned())
    photo = Photo(tmp_path / "large.jpg")
    assert photo.size == (4000, 3000)
    assert (photo.shrunk(6)[0].shape, photo.shrunk(6)[1]) == ((750, 1000, 3), 4)
    assert photo.shrunk(1)[0].shape == (3000, 4000, 3)


@pytest.mark.parametrize("share", [0, 0.02, 0.7])
@pytest.mark.parametrize("name", ["plain.JPG", "alpha.png", "a.pgm"])
def test_a_truncated_file_is_unusable(tmp_path, name, share):
    SAVERS[name](path := tmp_path / name)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(UnusableImageError, match="unreadable"):
        Photo(path)


def saved(pixels, kind, **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, **options)
    return file.getvalue()


SPECKLED = np.random.default_rng(0).integers(0, 256, (40, 60, 3), np.uint8)


def test_a_mistyped_tag_does_not_hide_the_orientation():
    tags = struct.pack("<HHLL", 0x112, 3, 1, 6) + struct.pack("<HHL4s", 0x11A, 2, 3, b"72")
    exif = b"Exif\0\0II*\0" + struct.pack("<LH", 8, 2) + tags + bytes(4)
    assert Photo(saved(SPECKLED, "JPEG", exif=exif)).size == (40, 60)


@pytest.mark.parametrize("kind", ["PNG", "WEBP", "JPEG"])
def test_a_bad_exif_header_is_passed_over(kind):
    assert Photo(saved(SPECKLED, kind, exif=b"Exif\0\0nonsense here")).size == (60, 40)


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_may_lack_its_end_marker_but_no_more(progressive):
    whole = saved(SPECKLED, "JPEG", progressive=progressive)
    np.testing.assert_array_equal(Photo(whole[:-2]).shrunk(1)[0], Photo(whole).shrunk(1)[0])
    with pytest.raises(UnusableImageError, match="truncated"):
        Photo(whole[:-150])
