"""Labels that the images carry themselves, in their folders or file names."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection

from facegender.errors import InputError
from facegender.raw.label_tables import Row
from facegender.raw.vocabulary import GENDERS, SPLITS, gender_key


def rows_from_pattern(files: list[str], pattern: str) -> list[Row]:
    """Each named group of the regular expression is a column. It is searched for in each path."""
    rows = [
        Row(
            file,
            {name: value for name, value in match.groupdict().items() if value} | {"file": file},
        )
        for file in files
        if (match := re.search(pattern, file))
    ]
    if not rows:
        raise InputError(f"label_pattern matches no image, such as {files[0]}")
    return rows


def rows_from_folders(files: list[str], mapped: Collection[str]) -> list[Row]:
    """Read `[train/][female/][person/]photo.jpg`, below any folders that all images share."""
    folders = {file: file.split("/")[:-1] for file in files}
    labels: dict[str, dict[str, str]] = {file: {"file": file} for file in files}
    while names := {parts[0] for parts in folders.values() if parts}:
        is_wrapper = len(names) == 1 and any(len(parts) > 1 for parts in folders.values())
        column = _meaning(names, mapped) or ("" if is_wrapper else "subject")
        for file, parts in folders.items():
            name = parts.pop(0) if parts else ""
            if column == "split" and name.casefold() not in SPLITS:
                parts.clear()
            elif name and column:
                labels[file][column] = unicodedata.normalize("NFC", name)
        if column == "subject":
            break
    people = {
        (cells["subject"], cells.get("gender")) for cells in labels.values() if "subject" in cells
    }
    namesakes = Counter(subject for subject, _ in people)
    for cells in labels.values():
        if namesakes[cells.get("subject", "")] > 1:  # female/01 and male/01 are two people
            cells["subject"] = f"{cells['gender']}/{cells['subject']}"
    return [Row(file, cells) for file, cells in labels.items()]


def _meaning(names: set[str], mapped: Collection[str]) -> str | None:
    """`split` or `gender`, if the folders at one level read so. A few other names may join them."""
    keys = [gender_key(name) for name in names]
    splits = [SPLITS[key] for key in keys if key in SPLITS]
    genders = [GENDERS.get(key, key) for key in keys if key in GENDERS or key in mapped]
    for column, known in (("split", splits), ("gender", genders)):
        if len(known) == len(keys) or (len(set(known)) > 1 and len(keys) <= 3 * len(known)):
            return column
    return "gender" if names == {"0", "1"} else None
