"""The samples that take part in one target's training and test."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from facegender.learning.eligibility import Reasons
from facegender.learning.people import People, Unit
from facegender.learning.samples import Sample
from facegender.numerics.arrays import Array


@dataclass(frozen=True)
class Cohort:
    """Each array has a value for each member."""

    rows: Array  # positions among the samples
    classes: list[str]
    y: Array
    people: Array
    groups: Array  # what no fold divides: a person where people are kept apart, else a photo
    unit: Unit  # what a person is known by
    left_out: dict[str, str]  # by file, the reason
    is_test: Array | None = None  # under a given split

    @classmethod
    def of(
        cls,
        samples: Sequence[Sample],
        reasons: Reasons,
        people: People,
        groups: Array,
        classes: list[str] | None = None,
    ) -> Self:
        """The samples for which there is no reason to leave them out."""
        rows = np.array([row for row in range(len(samples)) if row not in reasons], int)
        labels = [str(samples[row].label) for row in rows]
        classes = classes or sorted(set(labels))
        number = {name: place for place, name in enumerate(classes)}
        y = np.array([number[label] for label in labels], int)
        left_out = {samples[row].file: reason for row, reason in sorted(reasons.items())}
        return cls(rows, classes, y, people.numbers[rows], groups[rows], people.unit, left_out)
