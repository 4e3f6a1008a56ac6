"""Gathering every source of labels into one record an image."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from facegender.errors import InputError, first_few
from facegender.numerics.collector import collector_paused
from facegender.raw.label_tables import Row, Table, read_tables
from facegender.raw.layout import Images
from facegender.raw.manifest import Labels
from facegender.raw.matching import FileMatcher, normal_path
from facegender.raw.misspellings import refuse_misspellings
from facegender.raw.names import rows_from_folders, rows_from_pattern
from facegender.raw.orl import orl_labels
from facegender.raw.roles import Stated
from facegender.raw.vocabulary import NO_GENDER, SPLITS, gender_key, read_gender, read_split

EXPORTED = ("_classes.csv", "metadata.jsonl", "metadata.csv")  # by Roboflow and Hugging Face


class Reading(NamedTuple):
    labels: Labels
    notes: list[str]  # how they were read, for the summary


@dataclass
class LabelSources:
    """The settings that say where labels come from. `images` is None for ORL."""

    images: str | None
    labels: list[str] = field(default_factory=list)
    label_pattern: str | None = None
    gender_values: dict[str, str] = field(default_factory=dict)
    columns: dict[str, str | Stated | None] = field(default_factory=dict)  # by role, or by table
    encoding: str | None = None

    @property
    def tables(self) -> list[Path]:
        """Those given, or else those that an export left among the images."""
        if self.labels or not self.images:
            return list(map(Path, self.labels))
        patterns = [prefix + name for name in EXPORTED for prefix in ("", "*/")]
        return sorted(path for pattern in patterns for path in Path(self.images).glob(pattern))

    @property
    def gender_mapping(self) -> dict[str, str]:
        """`gender_values`, by `gender_key`."""
        return {gender_key(key): value for key, value in self.gender_values.items()}

    @collector_paused()
    def read(self, files: list[str], spell_checked: Iterable[str] = ()) -> Reading:
        """A record for each of `files`, and for each listed file that is missing.

        The columns in `spell_checked` may hold no value that seems a slip for another.
        """
        mapping = self.gender_mapping
        by_file, by_subject, notes = self._rows(files, mapping)
        notes += _meaning_no_gender(by_file + by_subject, mapping)
        _standardise(by_file + by_subject, mapping)
        for column in spell_checked:
            refuse_misspellings(by_file + by_subject, column, set(mapping.values()))
        records = _merged(by_file, "file")
        if people := _merged(by_subject, "subject"):
            records = _with_labels_of_people(records, people)
            if absent := people.keys() - {row.cells.get("subject") for row in records.values()}:
                names = first_few(sorted(absent), 20)
                notes.append(f"{len(absent):,} subjects of the labels have no image: {names}.")
        labels: Labels = {file: {} for file in sorted({*files, *records})}
        for _, cells in records.values():
            labels[cells.pop("file")] = cells
        return Reading(labels, notes)

    def _rows(
        self, files: list[str], mapping: dict[str, str]
    ) -> tuple[list[Row], list[Row], list[str]]:
        """Those about a file, those about a subject, and notes."""
        named = rows_from_pattern(files, self.label_pattern) if self.label_pattern else []
        if not self.labels:
            if self.images is None:
                return named + [Row(f, orl_labels(f) | {"file": f}) for f in files], [], []
            rows = named or rows_from_folders(files, mapping)
            if not self.tables or any(row.cells.keys() & {"gender", "subject"} for row in rows):
                return rows, [], []
        by_file, by_subject, notes = self._table_rows(files, mapping)
        by_file += named
        if not by_file or (by_subject and not any("subject" in row.cells for row in by_file)):
            by_file += rows_from_folders(files, mapping)
        return by_file, by_subject, notes

    def _table_rows(
        self, files: list[str], mapping: dict[str, str]
    ) -> tuple[list[Row], list[Row], list[str]]:
        by_file: list[Row] = []
        by_subject: list[Row] = []
        images, names_by_roles, found = Images(files), dict[str, list[str]](), set[str]()
        for path in self.tables:
            for table in read_tables(path, images, self._stated(path), mapping, self.encoding):
                key = "file" if "file" in table.roles else "subject"
                if keyless := [r.place for r in table.rows if key not in r.cells and _has_label(r)]:
                    raise InputError(f"labels: no {key} is given in {first_few(keyless)}")
                rows = [row for row in table.rows if key in row.cells]
                if key == "file":
                    self._match(rows, path, files)
                if "split" not in table.roles and (split := self._split_of(path)):
                    rows = [Row(row.place, row.cells | {"split": split}) for row in rows]
                (by_file if key == "file" else by_subject).extend(rows)
                names_by_roles.setdefault(_described(table), []).append(path.name)
                found |= set(table.roles.values())
        self._refuse_unused_columns(found)
        notes = [
            f"In {first_few(dict.fromkeys(names), 3)}, {roles}."
            for roles, names in names_by_roles.items()
        ]
        return by_file, by_subject, notes

    def _stated(self, path: Path) -> Stated:
        own = self.columns.get(path.name)
        shared = {role: name for role, name in self.columns.items() if not isinstance(name, dict)}
        stated = shared | (own if isinstance(own, dict) else {})
        return {role.casefold(): name for role, name in stated.items()}

    def _refuse_unused_columns(self, found: set[str]) -> None:
        for key, value in self.columns.items():
            for name in value.values() if isinstance(value, dict) else [value]:
                if name and repr(name) not in found:
                    raise InputError(f"columns.{key}: no table of the labels has {name!r}")

    def _match(self, rows: list[Row], table: Path, files: list[str]) -> None:
        """A table that lies among the images may give paths from its own folder."""
        matcher = FileMatcher(files, self.images, [row.cells["file"] for row in rows])
        folder, present = "", set(files)
        if self.images and table.parent.resolve().is_relative_to(self.images):
            folder = f"{table.parent.resolve().relative_to(self.images).as_posix()}/"
        for place, cells in rows:
            listed = cells["file"]
            if not folder or (file := normal_path(folder + listed)) not in present:
                file = matcher.match(listed, place) or normal_path(listed)
            cells["file"] = file

    def _split_of(self, table: Path) -> str | None:
        """Of several tables, each may say its split in its name, or in its folder's."""
        for name in (table.stem, table.parent.name) if len(self.labels or self.tables) > 1 else ():
            splits = {SPLITS[w] for w in re.split(r"[\W_]+", name.casefold()) if w in SPLITS}
            if len(splits) == 1 and (name == table.stem or name.casefold() in SPLITS):
                return splits.pop()
        return None


def _described(table: Table) -> str:
    return ", ".join(f"{words} gives the {role}" for role, words in table.roles.items())


def _meaning_no_gender(rows: list[Row], mapping: dict[str, str]) -> list[str]:
    counts = Counter(row.cells.get("gender", "") for row in rows)
    meaningless = set(NO_GENDER) - mapping.keys()
    said = {value: count for value, count in counts.items() if gender_key(value) in meaningless}
    listed = ", ".join(f"{value!r} in {count:,} rows" for value, count in said.items())
    return [f"Taken as no gender label: {listed}."] if said else []


def _with_labels_of_people(records: dict[str, Row], people: dict[str, Row]) -> dict[str, Row]:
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
    return _merged([*records.values(), *of_people], "file")


def _has_label(row: Row) -> bool:
    """A note or a total under the table is not a row of labels."""
    return len(row.cells) > 1 and ("gender" in row.cells or "subject" in row.cells)


def _standardise(rows: list[Row], mapping: dict[str, str]) -> None:
    """Spell each value one way. Values that differ only in case take their first spelling."""
    spellings: dict[tuple[str, str], str | None] = {}
    for place, cells in rows:
        for column, value in list(cells.items()):
            is_folder_name = column == "subject" and place == cells.get("file")  # not a table's row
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
