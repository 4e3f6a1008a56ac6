"""Which labelled samples cannot take part. Each rule gives reasons by row, or refuses them all."""

from collections import Counter
from collections.abc import Sequence

from facegender.errors import InputError, first_few
from facegender.learning.people import People
from facegender.learning.samples import Sample
from facegender.numerics.arrays import Array
from facegender.raw.vocabulary import NUMBER

MOST_NUMBERS = 15
ACCEPT_THE_LEAK = "accept the leak with gender_split=images"

Reasons = dict[int, str]
Sides = dict[int, str]  # `train` or `test`, for the labelled rows that a given split places


def refuse_unless_classes(labels: list[str], column: str, may_be_numbers: bool) -> None:
    """The labels must name two classes or more, and must not be measurements."""
    names = set(labels)
    if not names:
        raise InputError(f"no image has a {column} label")
    if len(names) == 1:
        raise InputError(f"every image has the {column} {labels[0]}, so there is one class")
    numbers = sum(bool(NUMBER.fullmatch(name)) for name in names)
    if numbers > MOST_NUMBERS and numbers > 0.8 * len(names) and not may_be_numbers:
        raise InputError(
            f"{column} has {numbers:,} different numbers, and each would be a class of its own; "
            "add a column of ranges, such as 20-29, and make that the target"
        )


def people_with_too_few_photos(labels: dict[int, str], groups: Array, least: int) -> Reasons:
    """To both train and test on a person takes `least` images, of two different photos or more."""
    images, photos = Counter(labels.values()), _groups_of_each_label(labels, groups)
    rare = {name for name in images if photos[name] < 2 or images[name] < least}
    lack = "only one image" if least == 2 else f"fewer than {least} images"
    if 2 * len(rare) > len(images) or len(images) - len(rare) < 2:
        raise InputError(
            f"{len(rare):,} of {len(images):,} people have {lack}, "
            "too few to both train and test on"
        )
    only_copies = "this person's images are all copies of one photo"
    return {
        row: only_copies if images[name] >= least else f"this person has {lack}"
        for row, name in labels.items()
        if name in rare
    }


def labels_of_one_group(labels: dict[int, str], groups: Array, unit: str) -> Reasons:
    """A label that a single `unit` has cannot be on both sides."""
    sizes = _groups_of_each_label(labels, groups)
    rare = {name for name, size in sizes.items() if size < 2}
    if len(sizes) - len(rare) < 2:
        raise InputError(
            f"only one {unit} is labelled {first_few(sorted(rare))}, too few to keep training and "
            "test apart" + f"; or {ACCEPT_THE_LEAK}" * (unit != "photo")
        )
    return {row: f"only one {unit} is labelled {n}" for row, n in labels.items() if n in rare}


def refuse_people_on_both_sides(samples: Sequence[Sample], sides: Sides, people: People) -> None:
    for kind, unit in enumerate(("", "the folders ")):
        trained = {people.keys[row][kind] for row, side in sides.items() if side == "train"}
        both = {
            samples[row].file.rpartition("/")[0] if unit else str(key)
            for row, side in sides.items()
            if side == "test" and (key := people.keys[row][kind]) and key in trained
        }
        if both:
            raise InputError(
                f"the given split has {unit}{first_few(sorted(both))} on both sides; remove the "
                f"split column, or {ACCEPT_THE_LEAK}"
            )


def unfit_for_given_split(labels: dict[int, str], sides: Sides, groups: Array) -> Reasons:
    reasons = {row: "no split given" for row in labels if row not in sides}
    train, test = ([row for row in sides if sides[row] == side] for side in ("train", "test"))
    tested = set(groups[test])
    reasons |= {row: "linked to a test image by a copy" for row in train if groups[row] in tested}
    trained = {labels[row] for row in train if row not in reasons}
    reasons |= {r: "no training image has this label" for r in test if labels[r] not in trained}
    if len(trained) < 2 or all(row in reasons for row in test):
        raise InputError("the given split does not train on two labels and test on one of them")
    return reasons


def _groups_of_each_label(labels: dict[int, str], groups: Array) -> Counter[str]:
    pairs = set(zip(labels.values(), groups[list(labels)].tolist(), strict=True))
    return Counter(name for name, _ in pairs)
