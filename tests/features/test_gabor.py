import numpy as np
from scipy.signal import correlate2d
from support import portrait

from facegender import Chroma, Gabor, Hog


def test_pooling_agrees_with_plain_correlation():
    image, gabor = portrait(1)[:30, :24], Gabor(grid=3)
    responses = np.array([correlate2d(image, f.reshape(7, 7), "valid") for f in gabor._filters()])
    responses /= np.sqrt((responses**2).mean(0) + gabor.noise)
    rectified = np.maximum(np.concatenate([responses, -responses]) - gabor.threshold, 0)
    pooled = np.einsum("ay,fyx,bx->fab", gabor._cells(24), rectified, gabor._cells(18))
    np.testing.assert_allclose(
        gabor.transform(image[None])[0], 160 * np.sqrt(pooled.ravel()), atol=0.6
    )


def test_stripes_excite_their_own_orientation():
    stripes = np.tile(128 + 100 * np.sin(np.arange(40) * 2 * np.pi / 6), (40, 1)).astype(np.uint8)
    gabor = Gabor(grid=1, orientations=4, wavelengths=[6.0])
    for image, orientation in ((stripes, 0), (stripes.T, 2)):
        assert gabor.transform(image[None]).reshape(2, 4, 2).sum((0, 2)).argmax() == orientation


def test_grey_has_no_chroma_and_colour_has():
    grey = np.dstack([portrait(1)] * 3)
    colour = np.dstack([portrait(1), portrait(2), portrait(3)])
    assert Chroma().transform(np.stack([grey, colour])).any(1).tolist() == [False, True]


def test_hog_tells_an_edge_from_its_opposite():
    edge = np.zeros((1, 16, 16), np.uint8)
    edge[..., 8:] = 200
    rising, falling = (Hog().transform(image)[0].astype(int) for image in (edge, 200 - edge))
    assert rising.any()
    assert rising @ falling == 0
