import numpy as np
from support import portrait

from facegender.preprocess.lighting import hg, rhg, tan_triggs
from facegender.preprocess.preprocess import Preprocess


def equalised(image):
    cumulative = np.bincount(image.ravel(), minlength=256).cumsum()
    lowest = cumulative[image.min()]
    return ((cumulative - lowest) / (image.size - lowest) * 255)[image]


def test_hg_follows_the_cumulative_histogram():
    np.testing.assert_allclose(hg(portrait(0)), equalised(portrait(0)), atol=0.51)


def test_rhg_equalises_each_quadrant_alone():
    image = portrait(0)
    for rows in (slice(32), slice(32, 64)):
        for columns in (slice(32), slice(32, 64)):
            np.testing.assert_allclose(
                rhg(image)[rows, columns], equalised(image[rows, columns]), atol=0.51
            )


def test_tan_triggs_removes_side_lighting():
    image = portrait(0)
    shaded = (image * np.linspace(0.15, 1, 64)).astype(np.uint8)
    assert np.corrcoef(image.ravel(), shaded.ravel())[0, 1] < 0.75
    assert np.corrcoef(tan_triggs(image).ravel(), tan_triggs(shaded).ravel())[0, 1] > 0.93


def test_only_faces_that_point_left_are_mirrored():
    image = portrait(1)
    left, right = Preprocess(face_right=True).transform(
        np.stack([image, image]), np.outer([-0.1, 0.1], [1, 0, 0, 0, 0, 0])
    )
    np.testing.assert_array_equal(left, image[:, ::-1])
    np.testing.assert_array_equal(right, image)


def test_trim_cuts_off_what_lies_outside_the_photo():
    image = portrait(1)
    (trimmed,) = Preprocess(size=32, trim=True).transform(
        image[None], np.array([[0, 0, 0.5, 0.25, 0, 0.25]])
    )
    np.testing.assert_array_equal(trimmed, image[16:48, 32:])
