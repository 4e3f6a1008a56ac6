import numpy as np
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from facegender.numerics import neighbours
from facegender.numerics.links import linked_groups
from facegender.numerics.neighbours import nearest_pairs


def directions(count, seed):
    return normalize(np.random.default_rng(seed).normal(size=(count, 64))).astype(np.float32)


def test_few_points_are_searched_exactly():
    queries, points = directions(50, 0), directions(700, 1)
    pairs = nearest_pairs(queries, points, 3)
    expected = NearestNeighbors(n_neighbors=3).fit(points).kneighbors(queries)[1]
    assert [pairs.points[pairs.queries == q].tolist() for q in range(50)] == expected.tolist()
    assert (np.diff(pairs.similarities) <= 0).all()


def test_rows_of_one_set_are_not_paired():
    points, sets = directions(6, 0), np.array([0, 0, 0, 0, 0, 1])
    pairs = nearest_pairs(points, points, 3, (sets, sets))
    assert len(pairs.queries) == 5 + 3
    assert (sets[pairs.queries] != sets[pairs.points]).all()


def test_many_points_are_searched_in_cells_that_do_not_grow():
    work = []
    for count in (15_000, 45_000):
        points = directions(count, 0)
        queries = normalize(points[:500] + 0.6 * directions(500, 1))
        pairs = nearest_pairs(queries, points, 1)
        assert np.mean(pairs.queries == pairs.points) > 0.98
        work.append(sum(len(q) * len(p) for q, p in neighbours._cells(queries, points)))
    assert work[1] < 1.2 * work[0]


def test_groups_link_through_any_key():
    groups = linked_groups(["a", "a", "b", "c", None, None], [1, 2, 2, 3, 3, None])
    assert groups.tolist() == [0, 0, 0, 1, 1, 2]
