import numpy as np
import pytest

from facegender import Lbp, lbp_histograms


def by_definition(image, rows, columns):
    ring = [(-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)]
    patterns = [f"{code:08b}" for code in range(256)]
    uniform = [p for p in patterns if sum(p[i] != p[i - 1] for i in range(8)) <= 2]
    height, width = image.shape[0] - 2, image.shape[1] - 2
    counts = np.zeros((rows, columns, 59), int)
    for row, column in np.ndindex(rows, columns):
        for y in range(1 + row * height // rows, 1 + (row + 1) * height // rows):
            for x in range(1 + column * width // columns, 1 + (column + 1) * width // columns):
                bits = "".join(str(int(image[y + i, x + j] >= image[y, x])) for i, j in ring)
                counts[row, column, uniform.index(bits) if bits in uniform else 58] += 1
    return counts.ravel()


@pytest.mark.parametrize(
    ("shape", "grid"),
    [((3, 3), (1, 1)), ((12, 17), (3, 4)), ((30, 9), (7, 1)), ((40, 40), (19, 19))],
)
@pytest.mark.parametrize("levels", [3, 256])
def test_counts_follow_the_definition(shape, grid, levels):
    images = np.random.default_rng(0).integers(0, levels, (3, *shape), np.uint8)
    expected = [by_definition(image, *grid) for image in images]
    np.testing.assert_array_equal(lbp_histograms(images, grid), expected)


def test_an_image_counts_the_same_in_any_batch_or_layout():
    images = np.random.default_rng(1).integers(0, 256, (21, 128, 128), np.uint8)[:, ::-1]
    alone = [lbp_histograms(image.copy()[None], (8, 8))[0] for image in images]
    np.testing.assert_array_equal(lbp_histograms(images, (8, 8)), alone)


def test_a_brighter_image_has_the_same_codes():
    images = np.random.default_rng(2).integers(0, 100, (4, 20, 20), np.uint8)
    np.testing.assert_array_equal(
        lbp_histograms(images, (2, 2)), lbp_histograms(2 * images + 9, (2, 2))
    )


def test_large_counts_do_not_overflow():
    assert Lbp(grid=1).transform(np.zeros((1, 300, 300), np.uint8))[0, 57] == 298**2


def test_no_images_give_no_rows():
    assert lbp_histograms(np.zeros((0, 9, 9), np.uint8), (2, 2)).shape == (0, 236)


@pytest.mark.parametrize(
    ("images", "grid"),
    [
        (np.zeros((1, 9, 9)), (1, 1)),
        (np.zeros((9, 9), np.uint8), (1, 1)),
        (np.zeros((1, 9, 9), np.uint8), (8, 1)),
    ],
)
def test_wrong_input_is_refused(images, grid):
    with pytest.raises(ValueError, match=r"uint8|grid"):
        lbp_histograms(images, grid)
