import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from scipy.stats import entropy
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from facegender import KernelRidge, NearestSample, Pca, SimplexRidge, Svm
from facegender.classifiers.cholesky import solve_positive
from facegender.classifiers.kernel_ridge import kernel_left_out
from facegender.classifiers.ridge import kl_divergences, left_out_by_penalty, simplex
from facegender.numerics.matrix import Joined, Matrix

SHAPES = pytest.mark.parametrize("shape", [(60, 8), (24, 50)], ids=["tall", "wide"])


def data(shape, classes=3, seed=0):
    """Centred, with a total variance of 1, so that a classifier's own scaling changes nothing."""
    random = np.random.default_rng(seed)
    y = np.arange(shape[0]) % classes
    x = random.normal(size=shape) + random.normal(size=(classes, shape[1]))[y]
    x -= x.mean(0)
    return x / np.sqrt(x.var(0).sum()), y


def exact_kernel_ridge(kernel, targets, penalty):
    ones = np.ones((len(kernel), 1))
    system = np.block([[kernel + penalty * np.eye(len(kernel)), ones], [ones.T, 0]])
    solved = np.linalg.solve(system, np.vstack([targets, np.zeros(targets.shape[1])]))
    return solved[:-1], solved[-1]


@pytest.mark.parametrize("classes", [2, 3, 40])
@pytest.mark.parametrize("embedded", [False, True])
def test_the_simplex_is_regular(classes, embedded):
    vertices = simplex(classes, embedded)
    assert vertices.shape == (classes, classes - 1 + embedded)
    np.testing.assert_allclose(np.linalg.norm(vertices, axis=1), 1)
    np.testing.assert_allclose(pdist(vertices), np.sqrt(2 * classes / (classes - 1)))


def test_kl_agrees_with_scipy():
    points, targets = np.random.default_rng(0).uniform(1, 5, (2, 6, 4))
    expected = [[entropy(p, q) for q in targets] for p in points]
    np.testing.assert_allclose(kl_divergences(points, targets), expected, atol=1e-12)


@SHAPES
@pytest.mark.parametrize("form", ["paper", "embedded"])
def test_ridge_and_its_matching_agree_with_the_references(shape, form):
    (x, y), (new, _) = data(shape, 4), data(shape, 4, seed=1)
    vertices = simplex(4, form == "embedded") + 100
    points = Ridge(0.3).fit(x, vertices[y]).predict(new)
    euclidean = SimplexRidge(penalty=0.3, simplex=form, distance="euclidean").fit(x, y)
    np.testing.assert_allclose(
        -euclidean.scores(new), cdist(points, vertices, "sqeuclidean"), atol=1e-8
    )
    expected = [np.argmin([entropy(point, vertex) for vertex in vertices]) for point in points]
    np.testing.assert_array_equal(
        SimplexRidge(penalty=0.3, simplex=form).fit(x, y).predict(new), expected
    )


@pytest.mark.parametrize("form", ["paper", "embedded"])
def test_kl_separates_two_classes(form):
    x, y = data((40, 30), 2)
    assert SimplexRidge(simplex=form).fit(x[:20], y[:20]).score(x[20:], y[20:]) == 1


@SHAPES
def test_closed_form_leave_out_agrees_with_refitting(shape):
    x, y = data(shape)
    groups, targets = np.random.default_rng(0).integers(0, 9, len(y)), np.eye(3)[y] - 1 / 3
    kernel = np.exp(-cdist(x, x, "sqeuclidean"))
    linear, curved = np.empty((2, *targets.shape))
    for out in (groups == group for group in np.unique(groups)):
        linear[out] = targets[out] - Ridge(0.2).fit(x[~out], targets[~out]).predict(x[out])
        dual, intercept = exact_kernel_ridge(kernel[~out][:, ~out], targets[~out], 0.2)
        curved[out] = targets[out] - kernel[out][:, ~out] @ dual - intercept
    rows = Joined([Matrix.of(x)], np.zeros(shape[1]), np.ones(1))
    np.testing.assert_allclose(
        left_out_by_penalty(rows, targets, groups, [0.2])[0], linear, atol=1e-8
    )
    np.testing.assert_allclose(
        kernel_left_out(np.tril(kernel), 0.2, targets, groups), curved, atol=1e-8
    )


@SHAPES
@pytest.mark.parametrize(
    ("exact_limit", "tolerance"), [(1000, 1e-8), (1, 5e-3)], ids=["exact", "nystrom"]
)
def test_kernel_ridge_solves_its_system(shape, exact_limit, tolerance):
    (x, y), (new, _) = data(shape), data(shape, seed=1)
    dual, intercept = exact_kernel_ridge(
        np.exp(-cdist(x, x, "sqeuclidean")), 2 * np.eye(3)[y] - 1, 0.1
    )
    model = KernelRidge(gamma=2, penalty=0.1, exact_limit=exact_limit).fit(x, y)
    expected = np.exp(-cdist(new, x, "sqeuclidean")) @ dual + intercept
    np.testing.assert_allclose(model.scores(new), expected, atol=tolerance)


@pytest.mark.parametrize("kind", [KernelRidge, Svm])
def test_few_landmarks_still_classify(kind):
    x, y = data((900, 30))
    model = kind(exact_limit=100, landmarks=60).fit(x[:600].astype(np.float32), y[:600])
    assert len(model.dual_) == 60
    assert model.score(x[600:], y[600:]) > 0.98


@SHAPES
def test_svm_agrees_with_libsvms_own_kernel(shape):
    (x, y), (new, _) = data(shape, 2), data(shape, 2, seed=1)
    expected = SVC(C=10, gamma=0.5).fit(x, y).decision_function(new)
    np.testing.assert_allclose(Svm().fit(x, y).scores(new)[:, 1], expected, atol=5e-3)


@SHAPES
def test_nearest_agrees_with_scikit_learn(shape):
    (x, y), (new, _) = data(shape), data(shape, seed=1)
    expected = KNeighborsClassifier(1).fit(x, y).predict(new)
    np.testing.assert_array_equal(NearestSample().fit(x, y).predict(new), expected)


def test_kernel_ridge_turns_down_a_branch_of_noise():
    x, y = data((90, 6))
    branches = [Matrix.of(x), Matrix.of(np.random.default_rng(3).normal(size=(90, 6)))]
    signal, noise = KernelRidge().candidates(branches, y, np.arange(90))[0].weights
    assert signal > 3 * noise


def test_cholesky_is_right_and_the_same_on_any_number_of_threads(monkeypatch):
    x = np.random.default_rng(0).normal(size=(1300, 50))
    matrix, solutions = x @ x.T + np.eye(1300), []
    for threads in (2, 5):
        monkeypatch.setattr("facegender.numerics.threads._threads", threads)
        solutions.append(solve_positive(np.tril(matrix), x))
    np.testing.assert_array_equal(*solutions)
    np.testing.assert_allclose(solutions[0], np.linalg.solve(matrix, x), atol=1e-9)


def test_shared_distances_are_the_direct_ones():
    values = np.random.default_rng(0).integers(0, 60, (700, 20), np.uint8)
    rows = np.arange(3, 700, 3)
    lower = (
        Matrix.of(values, root=True)
        .sharing_distances()
        .take(rows)
        .lower_distances(slice(0, len(rows)))
    )
    expected = cdist(*[np.sqrt(values[rows].astype(float))] * 2, "sqeuclidean")
    np.testing.assert_allclose(np.tril(lower), np.tril(expected), atol=1e-3)


def test_steps_work_in_a_scikit_learn_pipeline():
    x, y = data((60, 30))
    assert (
        cross_val_score(make_pipeline(Pca(5), SimplexRidge()), x, y, error_score="raise").min()
        > 0.9
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_residual_kernel_ridge_is_a_line_and_then_kernel_ridge_on_the_rest(sign):
    random = np.random.default_rng(0)
    y = np.arange(60) % 2
    x = random.normal(size=(60, 5))
    x[:, 0] += 3 * sign * y
    fitted = KernelRidge([1.0], gamma=1.0, penalty=0.5, residual=True).fit(x[:40], y[:40])

    targets = 2.0 * y[:40] - 1
    slope = np.polyfit(x[:40, 0], targets, 1)[0]
    scaled = x / np.sqrt(x[:40].var(0).sum())
    kernel = np.exp(-((scaled[:, None] - scaled[:40]) ** 2).sum(2) / 2)
    system = np.block([[kernel[:40] + 0.5 * np.eye(40), np.ones((40, 1))], [np.ones(40), 0]])
    *dual, intercept = np.linalg.solve(system, np.append(targets - slope * x[:40, 0], 0))
    expected = slope * x[40:, 0] + kernel[40:] @ dual + intercept
    np.testing.assert_allclose(fitted.scores(x[40:])[:, 1], expected, atol=2e-3)
