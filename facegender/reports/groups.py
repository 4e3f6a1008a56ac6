"""Error rates by the further columns of the labels."""

import re
from collections.abc import Iterable, Iterator

import pandas as pd

from facegender.raw.manifest import COLUMNS
from facegender.reports.statistics import accuracy_interval
from facegender.reports.study import Study, Trial

MOST_GROUPS = 15
LEAST_TO_NAME = 20
ALL = "all"
TABLE_COLUMNS = ["target", "method", "column", "group", "gender", "images", "people"]
TABLE_COLUMNS += ["error_rate", "error_low", "error_high"]


def groupings(images: pd.DataFrame) -> tuple[dict[str, pd.Series], list[str]]:
    """Each usable column as at most `MOST_GROUPS` groups, and the names of free-text columns."""
    usable, free_text = {}, []
    for name in images.columns.difference(list(COLUMNS), sort=False):
        values = images[name].dropna()
        counts = values.value_counts()
        if len(counts) > MOST_GROUPS:
            numbers = pd.to_numeric(values.str.replace(",", "."), errors="coerce")
            numbers = numbers.where(numbers.abs() < float("inf"))
            common = counts.head(MOST_GROUPS - 2)
            if numbers.notna().mean() > 0.9:
                fifths = numbers.groupby((numbers.rank(method="min") - 1) * 5 // numbers.count())
                low, high = (fifths.transform(end).map("{:g}".format) for end in ("min", "max"))
                values = (low + " to " + high).where(numbers.notna(), "(other)")
            elif common.sum() >= max(len(values) / 2, 3 * len(common)):
                values = values.where(values.isin(common.index), "(other)")
            else:
                free_text.append(name)
                continue
        usable[name] = values.reindex(images.index, fill_value="(empty)")
    return usable, free_text


def group_columns(study: Study) -> dict[str, pd.Series]:
    columns, genders = groupings(study.images)[0], study.images.gender
    return {"gender": genders.fillna("(empty)"), **columns} if genders.nunique() > 1 else columns


def groups_table(study: Study) -> pd.DataFrame:
    """A row for each group alone (`gender` is "all"), and for each gender within it."""
    columns, genders = group_columns(study), study.images.gender
    rows = []
    for trial in study.trials:
        for method, answers in trial.tested.items():
            places = study.images.index.get_indexer(pd.Index(answers.file))
            tested = answers[["right", "person", "group"]].assign(image=places)
            crossed = tested.assign(gender=pd.Categorical(genders.iloc[places]))
            for column in (name for name in columns if name != trial.target.column):
                own = tested.assign(gender=None) if column == "gender" else crossed
                groups = own.assign(by=pd.Categorical(columns[column].iloc[places])).groupby("by")
                rows += [
                    (trial.target.name, method, column, *row) for row in _errors(trial, groups)
                ]
    return pd.DataFrame(rows, columns=TABLE_COLUMNS)


def _errors(
    trial: Trial, groups: Iterable[tuple[object, pd.DataFrame]]
) -> Iterator[tuple[object, ...]]:
    for group, members in sorted(groups, key=lambda pair: _natural_order(str(pair[0]))):
        for gender, part in [(ALL, members), *members.groupby("gender")]:
            low, high = accuracy_interval(part, trial.target)
            counts = (part.image.nunique(), part.person.nunique())
            yield group, gender, *counts, 1 - part.right.mean(), 1 - high, 1 - low


def worst_groups(groups: pd.DataFrame) -> list[str]:
    """A sentence for each column, from one method's rows of the table."""
    sentences = []
    for column, rows in groups.groupby("column", sort=False):
        alone, crossed = rows[rows.gender == ALL], rows[rows.gender != ALL]
        if alone.error_rate.max() > 0:
            with_gender = f" Crossed with gender: {_worst(crossed)}." if len(crossed) else ""
            sentences.append(
                f"Worst group by {column}, for {rows.method.iloc[0]}: {_worst(alone)}.{with_gender}"
            )
    return sentences


def _worst(rows: pd.DataFrame) -> str:
    """A tiny group is named only if all are tiny."""
    large = rows[rows.images >= LEAST_TO_NAME]
    worst = (large if len(large) else rows).sort_values("error_rate").iloc[-1]
    name = worst["group"] if worst.gender == ALL else f"{worst['group']}, {worst.gender}"
    interval = f"{worst.error_low:.1%} to {worst.error_high:.1%}"
    return f"{name}, with {worst.error_rate:.1%} errors ({interval}) on {worst.images:,} images"


def _natural_order(name: str) -> tuple[float, str]:
    """`3-9` before `10-19`."""
    number = re.match(r"-?\d+(\.\d+)?", name)
    return float(number[0]) if number else float("inf"), name
