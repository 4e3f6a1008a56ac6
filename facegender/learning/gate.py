"""Whether a face is like enough to the person guessed to be given that name.

A classifier's own score can say so, but only enough people can show how strangers score. The
built-in network can from two people up, since it comes with the embeddings of other faces.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from facegender.learning.matching_means import (
    best_among_the_rest,
    cosines,
    mean_embeddings,
    own_matches,
    strangers_among,
)
from facegender.learning.strangers import Strangers
from facegender.learning.training import HeldOut, Lesson
from facegender.numerics.arrays import Array
from facegender.numerics.matrix import Matrix
from facegender.numerics.step import Step

ENOUGH_PEOPLE = 10  # to stand in for strangers
ALL_ALIKE = 0.998  # people who match each other better than this share of strangers baffle it
MOST_SPARE = 1.5  # spreads of the strangers' law
OWN_DEVIATIONS = 2.5  # below their mean, hardly any of a person's own photos match


@dataclass
class Gate(Step):
    """`false_accept` is the share of strangers that may be given a name.

    With `is_relative`, a classifier's score counts by how far it stands above the face's others.
    """

    false_accept: float = 0.05
    is_relative: bool = False

    def fit(self, lesson: Lesson, held_out: HeldOut, embeddings: Matrix, others: Array) -> Self:
        """Take the judge that would name more held-out photos: the network, or the classifier.

        `embeddings` has the built-in network's for every image, and `others` for other faces.
        """
        rows, y = embeddings.take(lesson.train), lesson.y[lesson.train]
        means, own = mean_embeddings(rows, y), own_matches(embeddings, lesson.y, lesson.inner)
        rivals = best_among_the_rest(rows, y, means)
        elsewhere = strangers_among(others, means)
        strangers = _by_network(elsewhere, rivals, own, len(means))
        named = _share_reaching(own, strangers)
        is_apart = named >= 0.5 and elsewhere.share_below(np.array(np.median(rivals))) < ALL_ALIKE
        self.has_threshold_ = np.bool_(is_apart or len(means) >= ENOUGH_PEOPLE)
        self.means_ = means

        is_stranger = held_out.are_strangers(lesson.y)
        if len(means) >= ENOUGH_PEOPLE and is_stranger.any():
            tops = self._tops(held_out.scores)
            by_scores = Strangers.of(tops[is_stranger]).allowing_for(len(means))
            if _share_reaching(tops[~is_stranger], by_scores) > named:
                strangers, own, self.means_ = by_scores, tops[~is_stranger], means[:0]
        self.strangers_ = np.array(_with_spare_room(strangers, own))
        return self

    @property
    def uses_network(self) -> bool:
        return bool(len(self.means_))

    def matches(self, scores: Array, guesses: Array, embeddings: Matrix | None) -> Array:
        """For each face, the share of strangers who match less well than it matches its guess."""
        if embeddings is None or not self.uses_network:
            return self._beaten(self._tops(scores))
        return self._beaten(cosines(embeddings, self.means_)[np.arange(len(guesses)), guesses])

    def matches_as_strangers(
        self, rows: Array, y: Array, probed: HeldOut, embeddings: Matrix
    ) -> Array:
        """Those of some test rows, had their people not been known."""
        if self.uses_network:
            return self._beaten(best_among_the_rest(embeddings.take(rows), y[rows], self.means_))
        return self._beaten(self._tops(probed.scores))

    def admits(self, matches: Array) -> Array:
        return np.asarray((matches >= 1 - self.false_accept) | ~self.has_threshold_)

    def _beaten(self, likeness: Array) -> Array:
        return Strangers(*self.strangers_).share_below(likeness)

    def _tops(self, scores: Array) -> Array:
        """A class that a row's classifier did not know has -inf."""
        tops = scores.max(1)
        if not self.is_relative:
            return np.asarray(tops)
        rest = np.ma.masked_invalid(np.sort(scores, axis=1)[:, :-1])
        return np.asarray((tops - rest.mean(1)) / (rest.std(1) + 1e-9))


def _by_network(elsewhere: Strangers, rivals: Array, own: Array, people: int) -> Strangers:
    """The stricter of what other faces and the people's likeness to each other suggest.

    Photos from one studio are all more alike than other faces are. But so are a few people who
    chance to resemble each other, and that must not shut out their own photos.
    """
    here = Strangers.of(rivals)
    if people >= ENOUGH_PEOPLE:
        return max(elsewhere, here.allowing_for(people), key=lambda law: law.threshold)
    wanted = Strangers(here.place, elsewhere.spread).allowing_for(people).threshold
    harmless = own.mean() - OWN_DEVIATIONS * own.std() if len(own) else -np.inf
    threshold = max(min(wanted, harmless), np.quantile(rivals, 0.8), elsewhere.threshold)
    return elsewhere.raised(threshold - elsewhere.threshold)


def _with_spare_room(strangers: Strangers, own: Array) -> Strangers:
    """Where own photos match far better, part of the gap is a guard against look-alikes."""
    gap = np.quantile(own, 0.02) - strangers.threshold if len(own) else 0
    return strangers.raised(np.clip(gap, 0, MOST_SPARE * strangers.spread))


def _share_reaching(matches: Array, strangers: Strangers) -> float:
    """At the usual threshold, so that `false_accept` can be moved later. 1 of no matches."""
    return float(np.mean(matches >= strangers.threshold)) if len(matches) else 1.0
