"""Average linkage, in time about linear in the rows."""

import numpy as np

from facegender.numerics.arrays import Array
from facegender.numerics.links import Links
from facegender.numerics.neighbours import nearest_pairs

CANDIDATES = 3  # for each cluster, in each round


def average_linked(points: Array, least: float) -> Array:
    """A number for each row. Two clusters join while their mean inner product is `least` or more.

    One likeness between two members is not enough, so no chain of them can join everything.
    """
    links, sums, sizes = Links(len(points)), points.copy(), np.ones(len(points), np.float32)
    grown = roots = np.arange(len(points))
    while len(grown):
        means, before = sums / sizes[:, None], sizes.copy()
        pairs = nearest_pairs(means[grown], means[roots], CANDIDATES, (grown, roots))
        likely = pairs.similarities >= least
        for pair in zip(grown[pairs.queries[likely]], roots[pairs.points[likely]], strict=True):
            kept, gone = sorted(map(links.root, pair))
            if kept != gone and sums[kept] @ sums[gone] >= least * sizes[kept] * sizes[gone]:
                links.join(kept, gone)
                sums[kept] += sums[gone]
                sizes[kept] += sizes[gone]
        roots = np.unique([links.root(row) for row in roots.tolist()])
        grown = roots[sizes[roots] > before[roots]]
    return links.numbers()
