"""Errors in each group and each pair of groups, and whether the worst is worse than chance."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import betainc, betaincinv

from facegender.numerics.arrays import Array
from facegender.reports.groups import LEAST_TO_NAME, group_columns
from facegender.reports.study import Study

CELL = ["column", "group", "other_column", "other_group"]
MEASURES = ["images", "people", "error_rate", "error_low", "error_high", "p_value"]


def gaps_table(study: Study) -> pd.DataFrame:
    """A row for each group alone, and each pair, that has `LEAST_TO_NAME` images.

    `p_value` is for errors above the method's overall rate, times the number of its rows.
    """
    columns, parts = group_columns(study), []
    for trial in study.trials:
        for method, tested in trial.tested.items():
            places = study.images.index.get_indexer(pd.Index(tested.file))
            coded = {name: pd.factorize(values.iloc[places]) for name, values in columns.items()}
            rows = list(_cells(tested, coded, trial.target.column))
            table = pd.DataFrame(rows, columns=[*CELL, *MEASURES])
            table["p_value"] = np.minimum(table.p_value.astype(float) * len(table), 1)
            parts.append(table.assign(target=trial.target.name, method=method))
    return pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)


def worst_gap(gaps: pd.DataFrame, error_rate: float) -> list[str]:
    """A sentence, from one method's rows: on the worst that is beyond chance, or else of all."""
    if gaps.empty or not error_rate:
        return []
    beyond = gaps[gaps.p_value < 0.05]
    worst = (beyond if len(beyond) else gaps).sort_values("error_rate").iloc[-1]
    name = f"{worst['column']} {worst['group']}"
    if pd.notna(worst.other_column):
        name += f" with {worst.other_column} {worst.other_group}"
    return [
        f"The worst group for {worst.method} is {name}: {worst.error_rate:.1%} errors on "
        f"{worst.images:,} images, against {error_rate:.1%} overall. That is "
        f"{'beyond' if len(beyond) else 'within'} chance, allowing for the {len(gaps):,} groups "
        "and pairs that were looked at."
    ]


def _cells(
    tested: pd.DataFrame, coded: dict[str, tuple[Array, pd.Index]], target: str
) -> Iterator[tuple[object, ...]]:
    wrong, people = ~tested.right.to_numpy(), pd.factorize(tested.person)[0]
    share = tested.file.nunique() / len(tested)  # repeated draws test an image several times
    for name, (codes, groups) in coded.items():
        if name != target and len(groups) > 1:
            for cell, *measures in _measured(codes, wrong, people, share):
                yield name, groups[cell], None, None, *measures
    varied = {name: pair for name, pair in coded.items() if len(pair[1]) > 1}
    for (name, (codes, groups)), (other, (more, others)) in combinations(varied.items(), 2):
        for cell, *measures in _measured(codes * len(others) + more, wrong, people, share):
            yield name, groups[cell // len(others)], other, others[cell % len(others)], *measures


def _measured(cells: Array, wrong: Array, people: Array, share: float) -> Iterator[tuple[int, ...]]:
    """Clopper and Pearson's interval and test, as if each person's answers were all alike."""
    tests, errors = np.bincount(cells), np.bincount(cells, wrong)
    counts = squares = tests
    if people.max() + 1 < len(people):
        keys, sizes = np.unique(people * len(tests) + cells, return_counts=True)
        counts, squares = np.bincount(keys % len(tests)), np.bincount(keys % len(tests), sizes**2)
    kept = np.flatnonzero(tests * share >= LEAST_TO_NAME)
    rate, size = errors[kept] / tests[kept], tests[kept] ** 2 / squares[kept]  # Kish's size
    bad, good = np.maximum(rate * size, 1e-9), np.maximum((1 - rate) * size, 1e-9)
    low, high = betaincinv(bad, good + 1, 0.025), betaincinv(bad + 1, good, 0.975)
    images, p = np.rint(tests[kept] * share).astype(int), betainc(bad, good + 1, wrong.mean())
    return zip(kept, images, counts[kept], rate, low, high, p, strict=True)
