"""What the labels can support, and how each target's images are split.

The same rules run twice: on the labels alone before any job starts, and on the usable faces.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, Self

import numpy as np

from facegender.errors import ConflictError, InputError
from facegender.learning.cohort import Cohort
from facegender.learning.eligibility import (
    Reasons,
    Sides,
    labels_of_one_group,
    people_with_too_few_photos,
    refuse_people_on_both_sides,
    refuse_unless_classes,
    unfit_for_given_split,
)
from facegender.learning.folds import (
    Split,
    draw_per_class,
    most_folds,
    stratified_folds,
    stratified_sample,
)
from facegender.learning.people import People, people_of
from facegender.learning.samples import Sample
from facegender.learning.target import Target
from facegender.numerics.arrays import Array
from facegender.numerics.links import linked_groups

MAX_SCORES = 10**8  # images x classes: several such tables must fit in a job's memory


@dataclass(frozen=True)
class Protocol:
    target: Target
    folds: int = 5
    seed: int = 0
    gender_split: Literal["people", "images"] = "people"
    train_per_subject: int | None = None
    repeats: int = 10
    train_size: int | None = None

    @classmethod
    def from_json(cls, settings: dict[str, Any]) -> Self:
        return replace(cls(**settings), target=Target.named(settings["target"]))

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"target": self.target.name}

    @property
    def keeps_people_apart(self) -> bool:
        return self.target.people_apart and self.gender_split == "people"

    def cohort(self, samples: Sequence[Sample]) -> Cohort:
        """Raises InputError, with the cause, if the target cannot be trained and tested."""
        target = self.target
        labels = {row: s.label for row, s in enumerate(samples) if s.label is not None}
        refuse_unless_classes(list(labels.values()), target.column, target.has_strangers)
        people = people_of(samples)
        groups = self._groups(samples, people)
        sides = self._given_sides(samples, labels)
        if sides and self.keeps_people_apart:
            refuse_people_on_both_sides(samples, sides, people)
        reasons = unlabelled(samples, target)
        if sides:
            reasons |= unfit_for_given_split(labels, sides, groups)
        else:
            reasons |= self._too_rare(labels, groups, people)
        cohort = Cohort.of(samples, reasons, people, groups)
        _refuse_too_many_scores(cohort)
        is_test = np.array([sides[row] == "test" for row in cohort.rows]) if sides else None
        return replace(cohort, is_test=is_test)

    def needs_face_groups(self, samples: Sequence[Sample]) -> bool:
        """Whether folds are drawn that must keep people apart whom nothing names."""
        labels = {row: s.label for row, s in enumerate(samples) if s.label is not None}
        draws_folds = self.keeps_people_apart and not self._given_sides(samples, labels)
        return draws_folds and people_of(samples).has_unnamed

    def test_cohort(self, samples: Sequence[Sample], classes: list[str], unfit: Reasons) -> Cohort:
        """Every sample that a finished model of these classes can be tested on."""
        known = set(classes)
        reasons = (
            unfit
            | unlabelled(samples, self.target)
            | {
                row: "the model does not have this label"
                for row, sample in enumerate(samples)
                if sample.label is not None and sample.label not in known
            }
        )
        people = people_of(samples)
        cohort = Cohort.of(samples, reasons, people, self._groups(samples, people), classes)
        return replace(cohort, is_test=np.ones(len(cohort.rows), bool))

    def splits(self, cohort: Cohort) -> list[Split]:
        """Positions within the cohort, for each fold or repeat."""
        random, y = np.random.default_rng(self.seed), cohort.y
        tests = self._test_masks(cohort, random)
        splits = [Split(np.flatnonzero(~test), np.flatnonzero(test)) for test in tests]
        if any(len(np.unique(y[split.train])) <= y.max() for split in splits):
            raise InputError(
                "a fold has no training image of some class, because the same people or copies "
                "of a photo carry different labels"
            )
        if self.train_size is None:
            return splits
        size = self.train_size
        return [Split(s.train[stratified_sample(y[s.train], size, random)], s.test) for s in splits]

    def describe(self, cohort: Cohort, folds: int) -> str:
        """The protocol in words, for reports and model cards."""
        if cohort.is_test is not None:
            words = "the split given in the labels"
        elif self.train_per_subject is not None:
            words = f"{self.train_per_subject} training images a person, {folds} random draws"
        elif self.keeps_people_apart and cohort.unit != "photo":
            words = f"{folds} folds, with no {cohort.unit} in both training and test"
        else:
            words = f"{folds} folds of images"
        divides_people = len(np.unique(cohort.people)) < len(np.unique(cohort.groups))
        leaks = self.target.people_apart and divides_people
        return words + " (leaking: the same people are trained and tested on)" * leaks

    def _groups(self, samples: Sequence[Sample], people: People) -> Array:
        if self.keeps_people_apart:
            return people.numbers
        return linked_groups([sample.photo for sample in samples])

    def _given_sides(self, samples: Sequence[Sample], labels: dict[int, str]) -> Sides:
        """Empty unless the labels mark some images for testing and leave others to train on."""
        marked = {row: side for row in labels if (side := samples[row].split)}
        tested = sum(side == "test" for side in marked.values())
        if tested and self.train_per_subject is not None:
            raise ConflictError(
                "train_per_subject draws its own training images, and would train on those that "
                "the labels' split column marks as test; remove one of the two"
            )
        if tested in (0, len(labels)):
            return {}
        only_tests_are_marked = tested == len(marked)
        return dict.fromkeys(labels, "train") | marked if only_tests_are_marked else marked

    def _too_rare(self, labels: dict[int, str], groups: Array, people: People) -> Reasons:
        if self.target.has_strangers:
            return people_with_too_few_photos(labels, groups, (self.train_per_subject or 1) + 1)
        unit = people.unit if self.keeps_people_apart else "photo"
        return labels_of_one_group(labels, groups, unit)

    def _test_masks(self, cohort: Cohort, random: np.random.Generator) -> list[Array]:
        y, groups = cohort.y, cohort.groups
        if cohort.is_test is not None:
            return [cohort.is_test]
        if size := self.train_per_subject:
            return [~draw_per_class(y, groups, size, random) for _ in range(self.repeats)]
        count = min(self.folds, most_folds(y, groups))
        folds = stratified_folds(y, groups, count, random)
        return [folds == fold for fold in np.unique(folds)]


def unlabelled(samples: Sequence[Sample], target: Target) -> Reasons:
    return {row: f"no {target.column} label" for row, s in enumerate(samples) if s.label is None}


def _refuse_too_many_scores(cohort: Cohort) -> None:
    classes, images = len(cohort.classes), len(cohort.rows)
    if classes * images > MAX_SCORES:
        raise InputError(
            f"{classes:,} classes x {images:,} images is above the limit of {MAX_SCORES:,}"
        )
