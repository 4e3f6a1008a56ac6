"""Slips of the hand in a column that is to be trained on. Each would become a class of its own."""

import re
from collections import defaultdict
from difflib import SequenceMatcher

from facegender.errors import InputError, first_few
from facegender.raw.label_tables import Row
from facegender.raw.vocabulary import EMPTY_CELLS, GENDERS

LEAST_LIKENESS = 0.75
RARE = 0.1  # of the rows of the label that it resembles
MOST_COMPARED = 50  # only the commonest labels are tried as the one that was meant


def refuse_misspellings(rows: list[Row], column: str, vouched: set[str]) -> None:
    """`vouched` are values that the user has said are meant."""
    places = defaultdict(list)
    for place, cells in rows:
        if (value := cells.get(column)) and value.casefold() not in EMPTY_CELLS:
            places[value].append(place)
    common = sorted(places, key=lambda value: -len(places[value]))[:MOST_COMPARED]
    is_gender = column == "gender"
    slips = {
        value: meant
        for value in sorted(places.keys() - vouched - (GENDERS.keys() if is_gender else set()))
        for meant in reversed(common)
        if value != meant and _is_slip(value, meant, len(places[value]) / len(places[meant]))
    }
    if slips:
        found = (f"{v!r} for {meant!r} in {first_few(places[v])}" for v, meant in slips.items())
        value = next(iter(slips))
        way_on = f"say so with gender_values='{{{value}: {value}}}'" if is_gender else "rename it"
        raise InputError(
            f"labels: {column} seems misspelt: {first_few(found, 3)}; correct it or, if it is a "
            f"label of its own, {way_on}"
        )


def _is_slip(value: str, meant: str, share: float) -> bool:
    """`share` is how many rows have the value, for each that has the label it may stand for."""
    value = value.casefold()
    if spellings := [word for word, gender in GENDERS.items() if gender == meant and len(word) > 2]:
        is_cut_short = len(value) > 1 and any(word.startswith(value) for word in spellings)
        return share <= 1 and (is_cut_short or any(_are_alike(value, w) for w in spellings))
    same_numbers = re.findall(r"\d+", value) == re.findall(r"\d+", meant)
    return share <= RARE and same_numbers and _are_alike(value, meant.casefold())


def _are_alike(first: str, second: str) -> bool:
    is_about_as_long = abs(len(first) - len(second)) <= 1
    return is_about_as_long and SequenceMatcher(None, first, second).ratio() >= LEAST_LIKENESS
