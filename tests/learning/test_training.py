import numpy as np
import pytest
from scipy.optimize import minimize

from facegender import KernelRidge, NearestSample, SimplexRidge, Svm
from facegender.learning.decision import Decision, _logistic_fit
from facegender.learning.folds import inner_splits
from facegender.learning.outcomes import outcomes
from facegender.learning.training import Lesson, fit_classifier
from facegender.numerics.matrix import Matrix

CLASSIFIERS = pytest.mark.parametrize("kind", [NearestSample, SimplexRidge, Svm, KernelRidge])


def fit(kind, x, y, count):
    train, groups = np.arange(count), np.arange(len(y))
    inner = inner_splits(train, y, groups, open_set=False)
    lesson = Lesson(lambda _: [Matrix.of(x)], y, groups, train, inner)
    return fit_classifier(kind(), Decision(), lesson)[:2]


def overlapping(count, share):
    random = np.random.default_rng(0)
    y = (random.random(count) < share).astype(int)
    return random.normal(size=(count, 10)) + 0.5 * y[:, None], y


@CLASSIFIERS
def test_test_rows_have_no_effect_on_a_fit(kind):
    x, y = overlapping(150, 0.4)
    fitted = fit(kind, x, y, 100)
    x[100:], y[100:] = np.nan, 1 - y[100:]
    for step, again in zip(fitted, fit(kind, x, y, 100), strict=True):
        np.testing.assert_equal(step.state(), again.state())


@CLASSIFIERS
def test_confidence_is_a_probability_and_the_minority_is_heard(kind):
    x, y = overlapping(5000, 0.12)
    classifier, decision = fit(kind, x, y, 2000)
    predicted, confidence = decision.decide(classifier.scores(x[2000:]))
    assert confidence.mean() == pytest.approx(np.mean(predicted == y[2000:]), abs=0.03)
    assert predicted[y[2000:] == 1].mean() > 0.3


def test_rank_is_the_place_of_the_true_class():
    scores, y = np.array([[3.0, 2, 1]] * 3), np.arange(3)
    assert outcomes(Decision(False).fit(scores, y), scores, y)["rank"].tolist() == [1, 2, 3]


def test_platt_scaling_minimises_the_penalised_log_loss():
    random = np.random.default_rng(0)
    margins = random.exponential(size=300)
    right = random.random(300) < 1 / (1 + np.exp(-2 * margins))
    x, signs = np.append(margins, [0, 0]), np.append(2 * right - 1, [-1, 1])

    def loss(curve):
        return np.logaddexp(0, -signs * (curve[0] + curve[1] * x)).sum() + 0.005 * curve[1] ** 2

    np.testing.assert_allclose(_logistic_fit(margins, right), minimize(loss, [0, 0]).x, atol=1e-3)
