import numpy as np
import pytest
from scipy.linalg import eigh, subspace_angles
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from facegender import Lda, Olda, Pca

SHAPES = pytest.mark.parametrize("shape", [(90, 12), (30, 70)], ids=["tall", "wide"])


def data(shape, classes=4):
    random = np.random.default_rng(0)
    y = random.permutation(np.arange(shape[0]) ** 2 % 7 % classes)
    y = np.unique(y, return_inverse=True)[1]
    return random.normal(5, 1, shape) * np.linspace(1, 3, shape[1]) + random.normal(
        size=(classes, shape[1])
    )[y], y


def scatters(x, y):
    means = np.array([x[y == label].mean(0) for label in y])
    return (means - x.mean(0)).T @ (means - x.mean(0)), (x - means).T @ (x - means)


@SHAPES
@pytest.mark.parametrize(("kind", "tolerance"), [(np.float64, 1e-8), (np.float32, 5e-3)])
def test_pca_agrees_with_scikit_learn(shape, kind, tolerance):
    x, _ = data(shape)
    expected = PCA(8, svd_solver="full").fit(x).transform(x + 1)
    np.testing.assert_allclose(
        Pca(8).fit(x.astype(kind)).transform(x + 1), expected, atol=tolerance
    )


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_pca_keeps_no_more_than_the_rank(kind):
    assert Pca(500).fit(data((30, 70))[0].astype(kind)).axes_.shape == (70, 29)


def test_lda_solves_fishers_eigenproblem():
    x, y = data((90, 12))
    axes = Lda().fit(x, y).axes_
    expected = eigh(*scatters(x, y))[1][:, ::-1][:, : y.max()] * np.sqrt(len(x))
    np.testing.assert_allclose(np.abs(axes), np.abs(expected), atol=1e-8)


@SHAPES
def test_pca_then_lda_agrees_with_scikit_learn(shape):
    x, y = data(shape)
    expected = LinearDiscriminantAnalysis(solver="eigen").fit_transform(PCA(10).fit_transform(x), y)
    assert subspace_angles(Lda().fit_transform(Pca(10).fit_transform(x), y), expected).max() < 1e-6


@SHAPES
def test_olda_is_an_orthonormal_basis_of_the_discriminants(shape):
    x, y = data(shape)
    between, within = scatters(x, y)
    axes = Olda().fit(x, y).axes_
    np.testing.assert_allclose(axes.T @ axes, np.eye(y.max()), atol=1e-10)
    expected = np.linalg.svd(np.linalg.pinv(between + within, 1e-10) @ between)[0][:, : y.max()]
    assert subspace_angles(axes, expected).max() < 1e-6


def test_two_classes_leave_one_direction():
    x, y = data((30, 70), classes=2)
    assert Olda().fit_transform(x, y).shape == Lda().fit_transform(x, y).shape == (30, 1)
