"""Labels that the images carry themselves, in their folders or file names."""

import posixpath
import re
from collections.abc import Collection

from facegender.errors import InputError
from facegender.raw.tables import Row
from facegender.raw.vocabulary import GENDERS, NUMBER, SPLITS, gender_key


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
        genders = [n for n in names if gender_key(n) in GENDERS or gender_key(n) in mapped]
        if all(name.casefold() in SPLITS for name in names):
            column = "split"
        elif 2 * len(genders) > len(names) or names == {"0", "1"}:
            column = "gender"
        elif len(names) == 1 and any(len(parts) > 1 for parts in folders.values()):
            column = ""
        else:
            column = "subject"
        for file, parts in folders.items():
            name = parts.pop(0) if parts else None
            if name and column == "subject":  # female/01 and male/01 are two people
                gender = labels[file].get("gender", "")
                labels[file][column] = (
                    posixpath.join(gender, name) if NUMBER.fullmatch(name) else name
                )
            elif name and column:
                labels[file][column] = name
        if column == "subject":
            break
    return [Row(file, cells) for file, cells in labels.items()]
