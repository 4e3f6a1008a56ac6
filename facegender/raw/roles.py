"""Which column holds what: as the `columns` setting says, or as its header or its values show."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from typing import NamedTuple

from facegender.errors import InputError
from facegender.raw.layout import Images, Layout, roles_named
from facegender.raw.vocabulary import EMPTY_CELLS, GENDERS, NO_GENDER, gender_key

PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
YES, NO = {"1", "true", "yes"}, {"0", "-1", "false", "no"}
MOSTLY = 0.7

Stated = dict[str, str | None]  # by role: a header, a number from 1, a template, or None for none
Columns = list[list[str]]


class Role(NamedTuple):
    """A column of the labels, made from some of the table's."""

    sources: list[int]
    values: list[str]
    words: str  # for the summary


def find_roles(
    layout: Layout, columns: Columns, images: Images, stated: Stated, mapped: Collection[str]
) -> dict[str, Role]:
    """`mapped` are the values that `gender_values` explains."""
    header = layout.header

    def whole(column: int) -> Role:
        words = f"column {header[column]}" if header[column].isdigit() else repr(header[column])
        return Role([column], columns[column], words)

    roles = {}
    for name, template in stated.items():
        if template and (role := _from_template(template, header, columns)):
            roles[name] = _with_numbered_splits(role) if name == "split" else role

    def free() -> list[int]:
        taken = {column for role in roles.values() for column in role.sources}
        return [column for column in range(len(header)) if column not in taken]

    def is_open(name: str) -> bool:
        return name not in roles and stated.get(name, "") is not None

    named = roles_named(header) | {"file": layout.file}
    for name in ("file", "gender", "subject", "split"):
        if is_open(name) and (column := named.get(name)) is not None and column in free():
            roles[name] = whole(column)
    if is_open("gender") and (role := _one_hot(header, columns, free())):
        roles["gender"] = role
    tests: dict[str, Callable[[list[str]], bool]] = {
        "gender": lambda values: _are_genders(values, mapped),
        "subject": lambda values: "file" not in roles and _are_folders(values, images),
    }
    for name in filter(is_open, tests):
        fitting = [whole(column) for column in free() if tests[name](columns[column])]
        if len(fitting) > 1:
            raise InputError(
                f"the {name} could be {' or '.join(role.words for role in fitting)}; say which "
                f"with columns='{{{name}: NAME}}'"
            )
        if fitting:
            roles[name] = fitting[0]
    return roles


def headers_in(template: str) -> list[str]:
    return [name.strip().casefold() for name in PLACEHOLDER.findall(template) or [template]]


def _from_template(template: str, header: list[str], columns: Columns) -> Role | None:
    """None if the table lacks one of its columns."""
    places = {str(n + 1): n for n in range(len(header))}
    places |= {name.casefold(): n for n, name in enumerate(header)}
    names = headers_in(template)
    if not places.keys() >= set(names):
        return None
    sources = [places[name] for name in names]
    form = PLACEHOLDER.sub("\0", template).split("\0") if "{" in template else ["", ""]
    rows = zip(*(columns[source] for source in sources), strict=True)
    values = [
        "".join(text + cell for text, cell in zip(form, (*cells, ""), strict=True))
        if all(cells)
        else ""
        for cells in rows
    ]
    # A column that only gives a part of a path may also be the person, or a group.
    return Role([] if "{" in template else sources, values, repr(template))


def _with_numbered_splits(role: Role) -> Role:
    names = {"0": "train", "1": "val", "2": "test"}
    return role._replace(values=[names.get(value, value) for value in role.values])


def _one_hot(header: list[str], columns: Columns, free: list[int]) -> Role | None:
    """From columns such as `female` and `male`, or `Male` alone, that say yes or no."""
    flags = {}
    for column in free:
        word = re.sub(r"^(is|gender|sex)[\W_]*", "", header[column].casefold())
        if word in GENDERS and len(word) > 1:
            keys = {value: gender_key(value) for value in set(columns[column])}
            if set(keys.values()) <= {*YES, *NO, "", *EMPTY_CELLS}:
                flags[GENDERS[word]] = column, [keys[value] for value in columns[column]]
    if not flags:
        return None

    def gender(*cells: str) -> str:
        ticked = [name for name, cell in zip(flags, cells, strict=True) if cell in YES]
        if len(cells) == 1 and cells[0] in NO:
            return "male" if "female" in flags else "female"
        return ticked[0] if len(ticked) == 1 else "unknown"

    sources, cells = zip(*flags.values(), strict=True)
    words = " and ".join(repr(header[column]) for column in sources)
    return Role(list(sources), list(map(gender, *cells)), words)


def _are_genders(values: list[str], mapped: Collection[str]) -> bool:
    keys = Counter(gender_key(value) for value in values[:: len(values) // 2000 + 1])
    said = {key: n for key, n in keys.items() if key and key not in EMPTY_CELLS + NO_GENDER}
    known = {key: n for key, n in said.items() if key in GENDERS or key in mapped}
    is_a_letter = len(known) == 1 and min(known) in ("m", "w", "f")
    return bool(known) and sum(known.values()) >= MOSTLY * sum(said.values()) and not is_a_letter


def _are_folders(values: list[str], images: Images) -> bool:
    return 2 * len({value.casefold() for value in values} & images.folders) > len(set(values))
