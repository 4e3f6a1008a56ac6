"""Gathering every source of labels into one record an image."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from facegender.errors import InputError, first_few
from facegender.raw.label_tables import Row, read_tables
from facegender.raw.matching import FileMatcher, normal_path
from facegender.raw.misspellings import refuse_misspellings
from facegender.raw.names import rows_from_folders, rows_from_pattern
from facegender.raw.orl import orl_labels
from facegender.raw.vocabulary import SPLITS, gender_key, read_gender, read_split

Labels = dict[str, dict[str, str]]  # by file, then by column; an empty cell is absent


@dataclass
class LabelSources:
    """The settings that say where labels come from. `images` is None for ORL."""

    images: str | None
    labels: list[str] = field(default_factory=list)
    label_pattern: str | None = None
    gender_values: dict[str, str] = field(default_factory=dict)

    def read(self, files: list[str], spell_checked: Iterable[str] = ()) -> Labels:
        """A record for each of `files`, and for each listed file that is missing.

        The columns in `spell_checked` may hold no value that seems a slip for another.
        """
        mapping = {gender_key(key): value for key, value in self.gender_values.items()}
        by_file, by_subject = self._table_rows(files)
        if self.label_pattern:
            by_file += rows_from_pattern(files, self.label_pattern)
        if self.images is None and not self.labels:
            by_file += [Row(file, orl_labels(file) | {"file": file}) for file in files]
        elif not by_file or (by_subject and not any("subject" in row.cells for row in by_file)):
            by_file += rows_from_folders(files, mapping)

        _standardise(by_file + by_subject, mapping)
        for column in spell_checked:
            refuse_misspellings(by_file + by_subject, column, set(mapping.values()))
        records = _merged(by_file, "file")
        people = _merged(by_subject, "subject")
        if people:
            of_people = [
                Row(row.place, row.cells | {"file": file})
                for file, record in records.items()
                if (row := people.get(record.cells.get("subject", "")))
            ]
            if not of_people:
                raise InputError(
                    f"labels: no image belongs to the table's subjects ({first_few(people)}); "
                    "add a file column, name the folders after the subjects, or set label_pattern"
                )
            records = _merged([*records.values(), *of_people], "file")
        labels: Labels = {file: {} for file in sorted({*files, *records})}
        for _, cells in records.values():
            labels[cells.pop("file")] = cells
        return labels

    def _table_rows(self, files: list[str]) -> tuple[list[Row], list[Row]]:
        by_file: list[Row] = []
        by_subject: list[Row] = []
        for path in map(Path, self.labels):
            for columns, rows in read_tables(path, files):
                if not rows:
                    raise InputError(f"labels: {path.name} has a header and no rows")
                key = "file" if "file" in columns else "subject"
                if keyless := [r.place for r in rows if key not in r.cells and _has_label(r)]:
                    raise InputError(f"labels: no {key} is given in {first_few(keyless)}")
                rows = [row for row in rows if key in row.cells]
                if (
                    len(self.labels) > 1
                    and "split" not in columns
                    and (split := _split_named(path))
                ):
                    rows = [Row(row.place, row.cells | {"split": split}) for row in rows]
                (by_file if key == "file" else by_subject).extend(rows)
        matcher = FileMatcher(files, self.images, [row.cells["file"] for row in by_file])
        for place, cells in by_file:
            cells["file"] = matcher.match(cells["file"], place) or normal_path(cells["file"])
        return by_file, by_subject


def _has_label(row: Row) -> bool:
    """A note or a total under the table is not a row of labels."""
    return len(row.cells) > 1 and ("gender" in row.cells or "subject" in row.cells)


def _split_named(path: Path) -> str | None:
    """FairFace's two files say their split in their names."""
    named = {SPLITS[word] for word in re.split(r"[\W_]+", path.stem.casefold()) if word in SPLITS}
    return named.pop() if len(named) == 1 else None


def _standardise(rows: list[Row], mapping: dict[str, str]) -> None:
    """Spell each value one way. Values that differ only in case take their first spelling."""
    spellings: dict[tuple[str, str], str | None] = {}
    for place, cells in rows:
        for column, value in list(cells.items()):
            is_folder_name = column == "subject" and place == cells.get("file")
            if is_folder_name:
                spellings.setdefault((column, value.casefold()), value)
            if column == "file" or is_folder_name:  # what the file system keeps apart stays apart
                continue
            key = (column, value.casefold())
            if key not in spellings:
                if column == "gender":
                    spellings[key] = read_gender(value, mapping, place)
                else:
                    spellings[key] = read_split(value, place) if column == "split" else value
            if spelling := spellings[key]:
                cells[column] = spelling
            else:
                del cells[column]


def _merged(rows: Iterable[Row], key: str) -> dict[str, Row]:
    """One row for each value of `key`. Rows may repeat or complete each other, but not disagree."""
    merged: dict[str, Row] = {}
    conflicts = []
    for row in rows:
        first = merged.setdefault(row.cells[key], row)
        if first is not row:
            conflicts += [
                f"{row.cells[key]} has {column} {first.cells[column]} ({first.place}) "
                f"and {value} ({row.place})"
                for column, value in row.cells.items()
                if first.cells.setdefault(column, value) != value
            ]
    if conflicts:
        raise InputError(f"labels contradict each other: {first_few(conflicts)}")
    return merged
