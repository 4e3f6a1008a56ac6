"""The spellings of genders and of splits."""

import re
import unicodedata

from facegender.errors import InputError

GENDERS = {
    word: gender
    for gender, words in {
        "female": "female females f woman women w 女 女性 女人",
        "male": "male males m man men 男 男性 男人",
    }.items()
    for word in words.split()
}
SPLITS = {"train": "train", "training": "train"} | dict.fromkeys(
    ("test", "testing", "val", "valid", "validation", "dev"), "test"
)
EMPTY_CELLS = ("na", "n/a", "#n/a", "nan", "null", "-")  # how programs write an empty cell
NO_GENDER = ("u", "unk", "unknown", "?", "none", "undefined", "unlabeled", "unlabelled")
NUMBER = re.compile(r"[-+]?\d+([.,]\d*)?")


def gender_key(value: str) -> str:
    """The form in which values are looked up: `1.0` is `1`, and `Female.` is `female`."""
    value = unicodedata.normalize("NFKC", value).strip().casefold().removesuffix(".")
    return re.sub(r"[.,]0*$", "", value) if NUMBER.fullmatch(value) else value


def read_gender(value: str, mapping: dict[str, str], place: str) -> str | None:
    """`female`, `male`, any other value as given, or None. `mapping` is keyed by `gender_key`."""
    value = mapping.get(gender_key(value), value)
    key = gender_key(value)
    if NUMBER.fullmatch(key):
        raise InputError(
            f"labels: {place} gives gender as the number {value}, and data sets disagree on what "
            "numbers mean; say it in the config, as in gender_values='{0: male, 1: female}'"
        )
    return None if key in EMPTY_CELLS + NO_GENDER else GENDERS.get(key, value)


def read_split(value: str, place: str) -> str:
    if value.casefold() not in SPLITS:
        raise InputError(
            f"labels: {place} gives the split {value!r}; it must be train, val or test. For 0 as "
            "train and 1 or 2 as test, name the column with columns='{split: NAME}'"
        )
    return SPLITS[value.casefold()]
