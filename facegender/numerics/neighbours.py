"""The nearest rows by inner product, in time about linear in their number.

Points are filed in cells around a few of themselves, and a query searches the cells nearest to it.
Up to about 12,000 points that would be all of them, so the search is exact.
"""

from typing import NamedTuple

import numpy as np

from facegender.numerics.arrays import Array
from facegender.numerics.threads import blocks, each

CELL = 256  # points for each centre
HOMES = 3  # cells that a point is filed in
PROBES = 16  # cells that a query searches


class Pairs(NamedTuple):
    """Row numbers of queries and of points, the most similar pair first."""

    queries: Array
    points: Array
    similarities: Array


def nearest_pairs(
    queries: Array, points: Array, count: int, sets: tuple[Array, Array] | None = None
) -> Pairs:
    """Each query with its `count` nearest points. Rows are float32, of about unit length.

    `sets` numbers the queries and the points. Those with one number are never paired.
    """

    def search(cell: tuple[Array, Array]) -> Pairs:
        asking, members = cell
        table = queries[asking] @ points[members].T
        if sets is not None:
            table[sets[0][asking, None] == sets[1][members]] = -np.inf
        columns, values = _largest(table, count)
        found = np.isfinite(values)
        return Pairs(
            np.repeat(asking, count)[found.ravel()], members[columns[found]], values[found]
        )

    work = [
        (asking[block], members)
        for asking, members in _cells(queries, points)
        for block in blocks(len(asking) if len(members) else 0, 512)
    ]
    return _best(Pairs(*map(np.concatenate, zip(*each(search, work), strict=True))), count)


def _cells(queries: Array, points: Array) -> list[tuple[Array, Array]]:
    """For each cell, the queries that search it and the points that it holds."""
    count = len(points) // CELL
    if count <= HOMES * PROBES:
        return [(np.arange(len(queries)), np.arange(len(points)))]
    centres = points[np.random.default_rng(0).choice(len(points), count, replace=False)]

    def by_cell(rows: Array, places: int) -> list[Array]:
        nearest = each(lambda b: _largest(rows[b] @ centres.T, places)[0], blocks(len(rows), 512))
        cells = np.concatenate(nearest).ravel()
        ends = np.cumsum(np.bincount(cells, minlength=count))
        return np.split(np.argsort(cells, kind="stable") // places, ends[:-1])

    return list(zip(by_cell(queries, PROBES), by_cell(points, HOMES), strict=True))


def _largest(table: Array, count: int) -> tuple[Array, Array]:
    """The columns and values of each row's `count` largest entries. The table is overwritten."""
    rows, columns, values = np.arange(len(table)), [], []
    for _ in range(count):
        columns.append(table.argmax(1))
        values.append(table[rows, columns[-1]])
        table[rows, columns[-1]] = -np.inf
    return np.column_stack(columns), np.column_stack(values)


def _best(pairs: Pairs, count: int) -> Pairs:
    """Each query's `count` best pairs. One that met in several cells counts once."""
    keys = pairs.queries * (pairs.points.max(initial=0) + 1) + pairs.points
    kept = np.unique(keys, return_index=True)[1]
    kept = kept[np.lexsort((-pairs.similarities[kept], pairs.queries[kept]))]
    queries = pairs.queries[kept]
    kept = kept[np.arange(len(kept)) - np.searchsorted(queries, queries) < count]
    kept = kept[np.argsort(-pairs.similarities[kept], kind="stable")]
    return Pairs(*(column[kept] for column in pairs))
