"""Copies of photos with their predictions drawn on."""

import os
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from facegender.errors import InputError, UnusableImageError
from facegender.faces.decode import Photo, Picture
from facegender.files.storage import written
from facegender.model.model import Prediction

LONG_SIDE = 1600
LEAST_SIDE = 320  # room for a label


def copy_paths(photos: list[Path], inputs: list[str], folder: Path) -> list[Path]:
    """Where each copy goes: below `folder` as the photo lies below the inputs, and never on one."""
    if folder.is_file():
        raise InputError(f"--draw {folder} is a file; name a folder")
    folder = folder.resolve()
    photos = [photo.parent.resolve() / photo.name for photo in photos]
    given = [Path(path).resolve() for path in inputs]
    root = os.path.commonpath([photo.parent for photo in photos])
    copies = [folder / photo.relative_to(root) for photo in photos]
    if any(map(folder.is_relative_to, given)) or {p.parent for p in photos} & {
        c.parent for c in copies
    }:
        raise InputError(f"--draw {folder} lies among the photos; name a folder of its own")
    # The old extension stays in the name, so that a.png and a.jpg do not collide.
    return [copy.with_name(f"{copy.name}.labelled.jpg") for copy in copies]


def draw_copy(source: Picture, rows: list[Prediction], path: Path) -> None:
    try:
        photo = Photo(source)
    except UnusableImageError:
        return  # a video, or its row says why
    scale = min(max(max(photo.size), LEAST_SIDE), LONG_SIDE) / max(photo.size)
    width, height = (max(round(side * scale), 1) for side in photo.size)
    image = Image.fromarray(photo.shrunk(1 / scale)[0]).resize((width, height))
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(max(max(image.size) // 45, 14))
    for row in rows:
        left, top, wide, high = (
            (value or 0) * scale for value in (row.x, row.y, row.width, row.height)
        )
        colour = "#0072B2" if row.status == "ok" else "#D55E00"
        if wide:
            pen.rectangle(
                (left, top, left + wide, top + high), outline=colour, width=width // 400 + 2
            )
        text = (
            f"{row.predicted} {row.confidence:.0%}"
            if row.confidence
            else row.predicted or row.status
        )
        corner = (max(min(left, width - pen.textlength(text.split("\n")[0], font)), 0), max(top, 0))
        pen.rectangle(pen.textbbox(corner, text, font, stroke_width=3), fill=colour)
        pen.text(corner, text, "white", font)
    with written(path) as scratch:
        image.save(scratch, "JPEG", quality=90)
