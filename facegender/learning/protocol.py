"""What the labels can support, and how each target's images are split.

The same rules run twice: on the labels alone before any job starts, and on the usable faces.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from facegender.errors import InputError, first_few
from facegender.learning.folds import (
    Split,
    draw_per_class,
    groups_in_each_class,
    linked_groups,
    stratified_folds,
    stratified_sample,
)
from facegender.numerics.arrays import Array

Target = Literal["gender", "identity"]
LABEL_COLUMN = {"gender": "gender", "identity": "subject"}
MAX_SCORES = 10**8  # images x classes: several such tables must fit in a job's memory


class Sample(NamedTuple):
    """An image's labels. Images with equal `pixels` are copies."""

    file: str
    subject: str | None
    gender: str | None
    split: str | None
    pixels: str | None = None


class Cohort(NamedTuple):
    """The samples that take part, as positions in the list given, and why the others do not."""

    rows: Array
    labels: list[str]
    y: Array
    groups: Array
    given_test: Array | None
    left_out: dict[str, str]
    kept_apart: str | None  # what no fold divides, for every sample
    leaks: bool


@dataclass(frozen=True)
class Protocol:
    target: Target
    folds: int = 5
    seed: int = 0
    gender_split: Literal["people", "images"] = "people"
    train_per_subject: int | None = None
    repeats: int = 10
    train_size: int | None = None

    def cohort(self, samples: Sequence[Sample]) -> Cohort:
        """Raises InputError, with the cause, if the target cannot be trained and tested."""
        column = LABEL_COLUMN[self.target]
        label = [getattr(sample, column) for sample in samples]
        rows = [row for row, name in enumerate(label) if name is not None]
        if not rows:
            raise InputError(f"no image has a {column} label")
        by_person = self.target == "gender" and self.gender_split == "people"
        people = [sample.subject if by_person else None for sample in samples]
        sides = {samples[row].split for row in rows}
        if sides == {"test", None}:  # only the test images were marked
            samples = [sample._replace(split=sample.split or "train") for sample in samples]
        given = self.train_per_subject is None and "test" in sides and len(sides) > 1
        nameless = by_person and not all(people[row] for row in rows)
        folders = _folders_like_people(samples, rows) if nameless and not given else {}
        groups = linked_groups(
            people, [folders.get(row) for row in range(len(samples))], [s.pixels for s in samples]
        )
        reasons = {row: f"no {column} label" for row, name in enumerate(label) if name is None}

        if len({label[row] for row in rows}) < 2:
            raise InputError(
                f"every image has the {column} {label[rows[0]]}, so there is one class"
            )
        if given:
            reasons |= _unfit_for_given_split(samples, rows, label, people, groups)
        else:
            reasons |= self._too_rare(rows, label, groups.tolist(), any(people))

        rows = [row for row in rows if row not in reasons]
        labels = [label[row] for row in rows]
        names, y = np.unique(labels, return_inverse=True)
        is_test = np.array([samples[row].split == "test" for row in rows]) if given else None
        if len(names) < 2 or (is_test is not None and not is_test.any()):
            raise InputError(
                f"the given split does not test on two or more {column} labels it trains on"
            )
        if len(names) * len(rows) > MAX_SCORES:
            raise InputError(
                f"{len(names):,} classes x {len(rows):,} images is above the limit of "
                f"{MAX_SCORES:,}"
            )
        left_out = {samples[row].file: reason for row, reason in sorted(reasons.items())}
        named = [samples[row].subject is not None for row in rows]
        unit = "folder" if folders else "person" if by_person and all(named) else None
        leaks = self.gender_split == "images" and any(named)
        return Cohort(np.array(rows), labels, y, groups[rows], is_test, left_out, unit, leaks)

    def splits(self, cohort: Cohort) -> list[Split]:
        """Positions within the cohort, for each fold or repeat."""
        random = np.random.default_rng(self.seed)
        y, groups = cohort.y, cohort.groups
        if cohort.given_test is not None:
            tests = [cohort.given_test]
        elif self.train_per_subject is not None:
            size = self.train_per_subject
            tests = [~draw_per_class(y, groups, size, random) for _ in range(self.repeats)]
        else:
            units = groups_in_each_class(y, groups)
            count = min(self.folds, units.min() if self.target == "gender" else units.max())
            folds = stratified_folds(y, groups, count, random)
            tests = [folds == fold for fold in np.unique(folds)]
        splits = [Split(np.flatnonzero(~test), np.flatnonzero(test)) for test in tests]
        if any(len(np.unique(y[split.train])) <= y.max() for split in splits):
            raise InputError(
                "a fold has no training image of some class, because the same people or identical "
                "images carry different labels"
            )
        if self.train_size is None:
            return splits
        size = self.train_size
        return [Split(s.train[stratified_sample(y[s.train], size, random)], s.test) for s in splits]

    def describe(self, cohort: Cohort, folds: int) -> str:
        """The protocol in words, for reports and model cards."""
        if cohort.given_test is not None:
            words = "the split given in the labels"
        elif self.train_per_subject is not None:
            words = f"{self.train_per_subject} training images a person, {folds} random draws"
        elif cohort.kept_apart:
            words = f"{folds} folds with each {cohort.kept_apart} on one side"
        else:
            words = f"{folds} folds of images"
        return words + " (leaking: the same people are trained and tested on)" * cohort.leaks

    def _too_rare(
        self, rows: list[int], label: list[str], groups: list[int], by_person: bool
    ) -> dict[int, str]:
        """Rows of classes that cannot be on both sides of a split."""
        images = Counter(label[row] for row in rows)
        units = Counter(name for name, _ in {(label[row], groups[row]) for row in rows})
        least = (self.train_per_subject or 1) + 1
        rare = {name for name in images if units[name] < 2 or images[name] < least}
        if self.target == "identity":
            lack = "only one image" if least == 2 else f"fewer than {least} images"
            if 2 * len(rare) > len(images) or len(images) - len(rare) < 2:
                raise InputError(
                    f"{len(rare):,} of {len(images):,} people have {lack}, "
                    "too few to both train and test on"
                )
            return {row: f"this person has {lack}" for row in rows if label[row] in rare}
        unit = "person" if by_person else "image"
        if len(images) - len(rare) < 2:
            way_on = "; gender_split=images splits by image, which leaks" if by_person else ""
            raise InputError(
                f"only one {unit} is labelled {first_few(sorted(rare))}, too few to keep "
                f"training and test apart{way_on}"
            )
        return {
            row: f"only one {unit} is labelled {label[row]}" for row in rows if label[row] in rare
        }


def _folders_like_people(samples: Sequence[Sample], rows: list[int]) -> dict[int, str]:
    """Each row's folder, if two genders have three folders each and no folder mixes them.

    Such folders are likely people, so they stay on one side even where no subject is given.
    """
    folders = {row: samples[row].file.rpartition("/")[0] for row in rows}
    pairs = {(folder, samples[row].gender) for row, folder in folders.items()}
    several = sum(count > 2 for count in Counter(gender for _, gender in pairs).values()) >= 2
    return folders if several and len(pairs) == len(set(folders.values())) else {}


def _unfit_for_given_split(
    samples: Sequence[Sample],
    rows: list[int],
    label: list[str],
    people: list[str | None],
    groups: Array,
) -> dict[int, str]:
    train = [row for row in rows if samples[row].split == "train"]
    test = [row for row in rows if samples[row].split == "test"]
    if both := {people[row] or "" for row in train} & {people[row] for row in test if people[row]}:
        raise InputError(
            f"the given split has {first_few(sorted(both))} on both sides; remove the "
            "split column, "
            "or accept the leak with gender_split=images"
        )
    reasons = {row: "no split given" for row in rows if samples[row].split is None}
    tested = {groups[row] for row in test}
    reasons |= {row: "linked to a test image by a copy" for row in train if groups[row] in tested}
    trained = {label[row] for row in train if row not in reasons}
    return reasons | {
        row: "no training image has this label" for row in test if label[row] not in trained
    }
