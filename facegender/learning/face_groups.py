"""Which faces seem to be one person's, where no label says."""

import numpy as np

from facegender.numerics.arrays import Array
from facegender.numerics.clusters import average_linked
from facegender.numerics.matrix import unit_rows

LEAST_LIKENESS = 0.4  # low, since joining two people costs little and parting one leaks


def face_groups(embeddings: Array) -> Array:
    """A number for each face. What all share, such as a studio, counts for nothing."""
    embeddings = embeddings.astype(np.float32)
    return average_linked(unit_rows(embeddings - embeddings.mean(0)), LEAST_LIKENESS)
