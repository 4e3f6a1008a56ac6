"""Sets of rows that are linked, however indirectly."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from facegender.numerics.arrays import Array


class Links:
    """Union-find over the rows from 0 to `count`."""

    def __init__(self, count: int) -> None:
        self._parent = list(range(count))

    def join(self, first: int, second: int) -> None:
        roots = self.root(first), self.root(second)
        self._parent[max(roots)] = min(roots)

    def join_equal(self, keys: Iterable[Hashable | None]) -> None:
        """Link the rows that have one key. None is no key."""
        first: dict[Hashable, int] = {}
        for row, key in enumerate(keys):
            if key is not None and first.setdefault(key, row) != row:
                self.join(row, first[key])

    def are_joined(self, first: int, second: int) -> bool:
        return self.root(first) == self.root(second)

    def numbers(self) -> Array:
        """Each row's set, numbered from 0 in the order of their first rows."""
        roots = [self.root(row) for row in range(len(self._parent))]
        return np.unique(roots, return_inverse=True)[1]

    def root(self, row: int) -> int:
        """The first row of its set."""
        parent = self._parent
        while parent[row] != row:
            parent[row] = parent[parent[row]]
            row = parent[row]
        return row


def linked_groups(*keys: Sequence[Hashable | None]) -> Array:
    """A number for each row: rows that share any key share a number."""
    links = Links(len(keys[0]))
    for column in keys:
        links.join_equal(column)
    return links.numbers()
