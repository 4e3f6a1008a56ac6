"""Made-up people, each a point with photos scattered about it."""

import numpy as np
import pytest
from scipy import stats

from facegender import KernelRidge, NearestSample
from facegender.learning.decision import Decision
from facegender.learning.folds import inner_splits
from facegender.learning.gate import ENOUGH_PEOPLE, Gate
from facegender.learning.strangers import Strangers
from facegender.learning.training import Lesson, fit_classifier
from facegender.numerics.matrix import Matrix


class Album:
    """Ten photos of each person, of which five are trained on, then 1,000 strangers."""

    def __init__(self, people, noise=0.7, studio=0.0, network_noise=None, classifier=KernelRidge):
        random = np.random.default_rng(people)
        self.y = np.concatenate([np.repeat(range(people), 10), np.arange(1000) + people])
        centres = random.normal(size=(people + 1000, 64))[self.y] + studio
        self.features, self.embeddings = (
            Matrix.of(centres + spread * random.normal(size=centres.shape))
            for spread in (noise, network_noise or noise)
        )
        rows = np.arange(len(self.y))
        train = rows[(self.y < people) & (rows % 2 == 0)]
        self.test, self.strangers = train + 1, rows[self.y >= people]
        inner = inner_splits(train, self.y, rows, people >= ENOUGH_PEOPLE)
        lesson = Lesson(lambda _: [self.features], self.y, rows, train, inner, probes=self.test)
        self.fit = fit_classifier(classifier(), Decision(False), lesson)
        self.gate = Gate(is_relative=not classifier.has_steady_scale)
        self.gate.fit(lesson, self.fit.held_out, self.embeddings, random.normal(size=(1500, 64)))

    def named(self, rows):
        scores = self.fit.classifier.scores(self.features.take(rows))
        matches = self.gate.matches(scores, scores.argmax(1), self.embeddings.take(rows))
        return self.gate.admits(matches).mean()


@pytest.mark.parametrize("classifier", [KernelRidge, NearestSample])
@pytest.mark.parametrize("studio", [0, 0.4])
@pytest.mark.parametrize("people", [2, 3, 4, 9, 10, 40])
def test_the_threshold_holds_from_two_people_up(people, studio, classifier):
    album = Album(people, studio=studio, classifier=classifier)
    assert album.named(album.strangers) <= 0.08
    assert album.named(album.test) >= 0.9


@pytest.mark.parametrize("classifier", [KernelRidge, NearestSample])
def test_where_the_network_fails_the_classifier_judges(classifier):
    album = Album(30, network_noise=5, classifier=classifier)
    assert not album.gate.uses_network
    assert album.named(album.test) >= 0.9
    measured = album.gate.matches_as_strangers(
        album.test, album.y, album.fit.probed, album.embeddings
    )
    assert len(measured) == len(album.test)
    assert album.gate.admits(measured).mean() == pytest.approx(
        album.named(album.strangers), abs=0.06
    )


@pytest.mark.parametrize("trouble", [{"network_noise": 5}, {"studio": 5}])
def test_a_few_people_whom_the_network_cannot_judge_get_no_threshold(trouble):
    album = Album(3, **trouble)
    assert not album.gate.has_threshold_
    assert album.named(album.test) == 1


def test_false_accept_moves_the_threshold():
    album, shares = Album(40), []
    for album.gate.false_accept in (0.01, 0.1, 0.5):
        shares.append(album.named(album.strangers))
        assert shares[-1] <= album.gate.false_accept
    assert shares[0] < shares[1] < shares[2]


def test_the_law_of_strangers_is_gumbels():
    law = stats.gumbel_r(0.3, 0.07)
    fitted, matches = Strangers.of(law.rvs(50_000, random_state=0)), np.linspace(0.2, 0.7, 9)
    np.testing.assert_allclose(fitted.share_below(matches), law.cdf(matches), atol=0.005)
    assert fitted.threshold == pytest.approx(law.ppf(0.95), abs=0.003)
