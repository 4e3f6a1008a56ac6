"""Framing a ready crop as a detected face would be framed, for a network that expects that."""

from facegender.faces.align import MEAN_SHAPE, Face, align
from facegender.faces.decode import Photo
from facegender.faces.haar import Haar
from facegender.numerics.arrays import Array

# Where the cascade finds nothing: eyes 38% of the width apart, and 42% of the way down.
USUAL_LANDMARKS = 0.38 * MEAN_SHAPE + 0.5 + 0.42j


class _CloseHaar(Haar):
    """For a face that is known to fill much of its picture."""

    SIDE = 64
    MARGIN = 1 / 4
    LEAST_FACE = 0.45
    STEP = 1.07
    NEIGHBOURS = 2


_haar = _CloseHaar()


def realigned(crop: Array) -> Array:
    """A square grey or RGB crop -> (128, 128, 3). It needs no download, and never fails."""
    photo, side = Photo(crop), len(crop)
    usual = Face(side * (0.5 + 0.5j), side, side, 0.0, side * USUAL_LANDMARKS)
    return align(photo, max(_haar.find(photo), key=lambda face: face.width, default=usual))
