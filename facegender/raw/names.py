"""Labels that the images carry themselves, in their folders or file names."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from facegender.errors import InputError
from facegender.raw.label_tables import Row
from facegender.raw.vocabulary import GENDERS, SPLITS, gender_key

# Numbers such as 01 or s7 often start again under each gender. Years are not such numbers.
SERIAL = re.compile(
    r"(s|p|id|sub|subj|subject|person|user)?[ _-]?(?!(19|20)\d\d$)\d+", re.IGNORECASE
)
_WORDS = sorted((word for word in GENDERS if word not in ("f", "m", "w")), key=len, reverse=True)
GENDER_WORD = re.compile(f"(?<![a-z])(?:{'|'.join(_WORDS)})(?![a-z])")


def rows_from_pattern(files: list[str], pattern: str) -> list[Row]:
    """Each named group of the regular expression is a column. It is searched for in each path."""
    rows = [
        Row(file, {k.casefold(): v for k, v in match.groupdict().items() if v} | {"file": file})
        for file in files
        if (match := re.search(pattern, file))
    ]
    if not rows:
        raise InputError(f"label_pattern matches no image, such as {files[0]}")
    return rows


def rows_from_folders(files: list[str], mapped: Collection[str]) -> list[Row]:
    """Read `[train/][female/][person/]photo.jpg`, below any folders that all images share.

    A level that sorts each gender in the same way, as `smiling` would, is the column `folder`.
    """
    folders = {file: unicodedata.normalize("NFC", file).split("/")[:-1] for file in files}
    genders = _genders_with_a_word({name for parts in folders.values() for name in parts})
    folders = {file: [genders.get(name, name) for name in parts] for file, parts in folders.items()}
    labels: dict[str, dict[str, str]] = {file: {"file": file} for file in files}
    while below := {file: parts for file, parts in folders.items() if parts}:
        column = _column_of_level(below, labels, mapped)
        for file, parts in below.items():
            name = parts.pop(0)
            if column == "split" and name.casefold() not in SPLITS:
                parts.clear()
            elif column == "folder" and column in labels[file]:
                labels[file][column] += f"/{name}"
            elif column:
                labels[file][column] = name
        if column == "subject":
            break
    _tell_namesakes_apart(labels.values())
    return [Row(file, cells) for file, cells in labels.items()]


def are_categories(folders: Iterable[tuple[str, str]]) -> bool:
    """From each folder's (label, name): whether half of the names recur under other labels."""
    counts = Counter(name for _, name in {(label, name.casefold()) for label, name in folders})
    recurring = [name for name, count in counts.items() if count > 1 and not SERIAL.fullmatch(name)]
    return bool(recurring) and 2 * len(recurring) >= len(counts)


def _genders_with_a_word(names: set[str]) -> dict[str, str]:
    """`Female Faces` is a gender where there is also `Male Faces`. `Iron Man` is a person."""
    by_rest: dict[str, dict[str, str]] = defaultdict(dict)
    for name in names:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()
        if (word := GENDER_WORD.search(spaced)) and not re.search(r"\d", name):
            by_rest[GENDER_WORD.sub("", spaced)][name] = GENDERS[word[0]]
    both = [found for rest, found in by_rest.items() if rest and len(set(found.values())) > 1]
    return {name: gender for found in both for name, gender in found.items()}


def _column_of_level(
    below: dict[str, list[str]], labels: dict[str, dict[str, str]], mapped: Collection[str]
) -> str | None:
    """What the first of each file's remaining folders says. None if all images share it."""
    names = {parts[0] for parts in below.values()}
    if column := _meaning(names, mapped):
        return column
    next_names = {file: parts[1] for file, parts in below.items() if len(parts) > 1}
    if len(names) == 1 and next_names:
        return None
    genders = {file: labels[file]["gender"] for file in below if "gender" in labels[file]}
    if not genders and next_names and _meaning(set(next_names.values()), mapped) == "gender":
        genders = next_names
    folders = ((GENDERS.get(gender_key(g), g), below[file][0]) for file, g in genders.items())
    return "folder" if are_categories(folders) else "subject"


def _tell_namesakes_apart(labels: Collection[dict[str, str]]) -> None:
    """`female/01` and `male/01` are two people."""
    named = [cells for cells in labels if "subject" in cells and "gender" in cells]
    namesakes = Counter(subject for subject, _ in {(c["subject"], c["gender"]) for c in named})
    for cells in named:
        if namesakes[cells["subject"]] > 1:
            cells["subject"] = f"{cells['gender']}/{cells['subject']}"


def _meaning(names: set[str], mapped: Collection[str]) -> str | None:
    """`split` or `gender`, if the folders at one level read so. A few other names may join them."""
    keys = [gender_key(name) for name in names]
    splits = [SPLITS[key] for key in keys if key in SPLITS]
    genders = [GENDERS.get(key, key) for key in keys if key in GENDERS or key in mapped]
    for column, known in (("split", splits), ("gender", genders)):
        if len(known) == len(keys) or (len(set(known)) > 1 and len(keys) <= 3 * len(known)):
            return column
    return "gender" if names == {"0", "1"} else None
