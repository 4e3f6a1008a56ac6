"""Which images are one photo: copies of it, or frames of one burst.

Looks name a few candidates for each image, and laying one crop over the other decides.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import compress, islice

import numpy as np

from facegender.faces.look import LookSpace, mirrored
from facegender.faces.overlay import Layer, are_one_picture
from facegender.numerics.arrays import Array
from facegender.numerics.links import Links
from facegender.numerics.neighbours import nearest_pairs
from facegender.numerics.threads import each

CANDIDATES = 3  # for each image
CERTAIN = 0.95  # looks this alike need no overlay
LIKELY = 0.5  # below it, the search goes on only while it keeps finding copies
PAIRS_A_BATCH = 256

LayersOf = Callable[[list[int]], Iterable[Layer]]  # from rows
Pair = tuple[int, int, bool]  # two rows, and whether one is mirrored
Candidate = tuple[int, int, bool, float]  # a pair, and its likeness


def copy_sets(looks: Array, digests: list[str], layers_of: LayersOf) -> Array:
    """A number for each image, which it shares with its copies."""
    links = Links(len(looks))
    links.join_equal(digests)
    asking = rows = np.sort(np.unique(digests, return_index=True)[1])
    space = LookSpace().fit(looks[rows])
    tried: set[Pair] = set()
    sets = links.numbers()
    while len(asking) and len(rows) > 1:
        _join_copies(links, _candidates(space, looks, asking, rows, sets, tried), layers_of)
        before, sets = sets, links.numbers()
        # In a set that grew, an image's candidates may all have joined it. Look beyond them.
        sizes = _set_sizes(sets[rows])
        asking, rows = rows[sizes > _set_sizes(before[rows])], rows[sizes > 1]
    return sets


def _set_sizes(sets: Array) -> Array:
    """For each image, the size of its set."""
    return np.bincount(sets)[sets]


def _candidates(
    space: LookSpace, looks: Array, asking: Array, rows: Array, sets: Array, tried: set[Pair]
) -> Iterator[Candidate]:
    """For those `asking`, the `rows` of other sets, the likeliest first. Each joins `tried`."""
    points = space.transform(np.concatenate([looks[rows], mirrored(looks[rows])]))
    own = sets[asking], np.tile(sets[rows], 2)
    pairs = nearest_pairs(points[np.searchsorted(rows, asking)], points, CANDIDATES, own)
    for query, point, likeness in zip(*pairs, strict=True):
        first, second = sorted([int(asking[query]), int(rows[point % len(rows)])])
        if (pair := (first, second, bool(point >= len(rows)))) not in tried:
            tried.add(pair)
            yield *pair, float(likeness)


def _join_copies(links: Links, candidates: Iterator[Candidate], layers_of: LayersOf) -> None:
    apart = (pair for pair in candidates if not links.are_joined(*pair[:2]))
    while batch := list(islice(apart, PAIRS_A_BATCH)):
        copies = _copies_among(batch, layers_of)
        for first, second, _, _ in copies:
            links.join(first, second)
        if batch[-1][3] < LIKELY and not any(pair in copies for pair in batch[len(batch) // 2 :]):
            return


def _copies_among(batch: list[Candidate], layers_of: LayersOf) -> list[Candidate]:
    rows = sorted({row for pair in batch if pair[3] < CERTAIN for row in pair[:2]})
    layers = dict(zip(rows, layers_of(rows), strict=True))

    def is_copy(candidate: Candidate) -> bool:
        first, second, is_mirrored, likeness = candidate
        return likeness >= CERTAIN or are_one_picture(
            layers[first], layers[second].mirrored() if is_mirrored else layers[second]
        )

    return list(compress(batch, each(is_copy, batch)))
