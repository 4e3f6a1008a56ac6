"""What the rules of a split know about each image."""

from collections.abc import Iterable
from typing import NamedTuple

from facegender.learning.target import Target
from facegender.raw.manifest import Manifest
from facegender.raw.vocabulary import EMPTY_CELLS


class Sample(NamedTuple):
    """`label` is the target's. Copies share their `photo`, which is None until they are sought."""

    file: str
    label: str | None
    subject: str | None = None
    gender: str | None = None
    split: str | None = None
    photo: int | None = None
    face_group: int | None = None  # shared by faces that the network takes for one person's


def samples_of(
    manifest: Manifest, target: Target, photos: Iterable[tuple[str, int | None]]
) -> list[Sample]:
    """A sample for each (file, photo)."""
    row_of = {file: row for row, file in enumerate(manifest["file"])}
    labels = manifest.get(target.column, [None] * len(row_of))
    if not target.has_strangers:  # a person may be called NA
        labels = [None if label and label.casefold() in EMPTY_CELLS else label for label in labels]
    cells = list(zip(labels, *(manifest[c] for c in ("subject", "gender", "split")), strict=True))
    return [Sample._make((file, *cells[row_of[file]], photo, None)) for file, photo in photos]
