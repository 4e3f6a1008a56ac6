"""The one meaning of "person": the images that share a subject, a person's folder, or a photo.

Where nothing names a person, a face that the network finds alike links images too.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import Literal, NamedTuple

from facegender.learning.samples import Sample
from facegender.numerics.arrays import Array
from facegender.numerics.links import linked_groups
from facegender.raw.names import are_categories

LEAST_FOLDERS = 3  # of each of two labels
LEAST_UNMIXED = 0.8  # a few folders may hold a wrong label

Unit = Literal["person", "folder", "face group", "photo"]


class People(NamedTuple):
    """For each sample, its person's number, and the subject or folder that tells who it is."""

    numbers: Array
    keys: list[tuple[str | None, Hashable | None]]
    unit: Unit  # the most that can be claimed for every labelled sample
    has_unnamed: bool  # some labelled sample has neither subject nor folder


def people_of(samples: Sequence[Sample]) -> People:
    subjects = [sample.subject for sample in samples]
    all_named = all(sample.subject for sample in samples if sample.label)
    folders = [None] * len(samples) if all_named else _people_folders(samples)
    keys = list(zip(subjects, folders, strict=True))
    unnamed = {
        s.face_group for s, key in zip(samples, keys, strict=True) if s.label and not any(key)
    }
    alike = [sample.face_group if sample.face_group in unnamed else None for sample in samples]
    numbers = linked_groups(subjects, folders, alike, [sample.photo for sample in samples])
    unit: Unit = "person" if all_named else "folder" if any(folders) else "photo"
    return People(numbers, keys, "face group" if unnamed - {None} else unit, bool(unnamed))


def _people_folders(samples: Sequence[Sample]) -> Sequence[Hashable | None]:
    """Each sample's folder at the first depth where folders look like people, if there is one."""
    paths = [tuple(sample.file.split("/")[:-1]) for sample in samples]
    for labels in ([s.gender for s in samples], [s.label for s in samples]):
        for depth in range(1, max(map(len, paths)) + 1):
            folders = [path[:depth] if len(path) >= depth else None for path in paths]
            if people := _as_people(folders, labels):
                return [people.get(folder) for folder in folders]
    return [None] * len(samples)


def _as_people(
    folders: list[tuple[str, ...] | None], labels: list[str | None]
) -> dict[Hashable, tuple[str, str]]:
    """Each folder's label and name, if there are many, and each has one label and its own name.

    So `train/ann` and `test/ann` are one person, and `female/01` and `male/01` are two.
    """
    held: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for folder, label in zip(folders, labels, strict=True):
        if folder and label:
            held[folder][label] += 1
    people: dict[Hashable, tuple[str, str]] = {
        folder: (counts.most_common(1)[0][0], folder[-1]) for folder, counts in held.items()
    }
    sizes = Counter(label for label, _ in set(people.values()))
    are_many = sum(size >= LEAST_FOLDERS for size in sizes.values()) >= 2
    are_unmixed = sum(len(counts) == 1 for counts in held.values()) >= LEAST_UNMIXED * len(held)
    return people if are_many and are_unmixed and not are_categories(people.values()) else {}
