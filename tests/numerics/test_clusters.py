import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score

from facegender.numerics.clusters import average_linked
from facegender.numerics.matrix import unit_rows


@pytest.mark.parametrize("seed", range(3))
def test_it_finds_the_clusters_of_exact_average_linkage(seed):
    random = np.random.default_rng(seed)
    centres = random.normal(size=(60, 128)).repeat(random.integers(1, 30, 60), axis=0)
    points = unit_rows(centres + 0.7 * random.normal(size=centres.shape)).astype(np.float32)
    exact = fcluster(linkage(points, "average", "cosine"), 1 - 0.4, "distance")
    assert adjusted_rand_score(exact, average_linked(points, 0.4)) > 0.99


def test_a_chain_of_near_neighbours_does_not_become_one_cluster():
    angles = np.linspace(0, 2 * np.pi, 500)
    ring = np.column_stack([np.cos(angles), np.sin(angles)]).astype(np.float32)
    assert np.bincount(average_linked(ring, 0.9)).max() < 125


def test_one_point_is_one_cluster():
    assert average_linked(np.ones((1, 4), np.float32), 0.4).tolist() == [0]
