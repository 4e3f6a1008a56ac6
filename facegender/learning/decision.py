"""From scores to an answer: the threshold between classes, and the confidence."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from facegender.numerics.arrays import Array
from facegender.numerics.step import Step

LEAST_RANKED = 200


@dataclass
class Decision(Step):
    """Fitted on scores of training rows that the classifier had not seen.

    `balance` moves the threshold so that a large class does not win by its size.
    """

    balance: bool = True

    def fit(self, scores: Array, y: Array) -> Self:
        """`scores` is (n, classes), with -inf for a class unknown to the row's classifier."""
        known = np.isfinite(scores[np.arange(len(y)), y])
        complete = np.isfinite(scores).all(1)
        self.offsets_ = np.zeros(scores.shape[1])
        if self.balance and len(np.unique(y[complete])) == scores.shape[1]:
            self.offsets_ = _balancing_offsets(scores[complete], y[complete])

        predicted, margins = self._choose(scores[known])
        self.unit_ = np.float64(max(np.median(margins), 1e-12) if len(margins) else 1)
        self._calibrate(margins, predicted == y[known])
        self.ceiling_ = np.float64((len(margins) + 1) / (len(margins) + 2))
        return self

    def decide(self, scores: Array) -> tuple[Array, Array]:
        """The class of each row, and the probability that it is right."""
        predicted, margins = self._choose(scores)
        return predicted, np.clip(self._confidence(margins), 1 / scores.shape[1], self.ceiling_)

    def _calibrate(self, margins: Array, right: Array) -> None:
        """On the margin, or on its rank, which fits better where margins pile up at a limit."""
        fits = []
        ranked = (
            [np.quantile(margins, np.linspace(0, 1, 11))] if len(margins) >= LEAST_RANKED else []
        )
        for self.deciles_ in (np.empty(0), *ranked):
            self.curve_ = _logistic_fit(self._evidence(margins), right)
            likelihoods = np.abs(self._confidence(margins) - ~right)
            fits.append((np.log(likelihoods + 1e-9).sum(), self.deciles_, self.curve_))
        _, self.deciles_, self.curve_ = max(fits, key=lambda fit: fit[0])

    def _confidence(self, margins: Array) -> Array:
        return _sigmoid(self.curve_[0] + self.curve_[1] * self._evidence(margins))

    def _evidence(self, margins: Array) -> Array:
        deciles = getattr(self, "deciles_", ())  # format 1 has none
        if not len(deciles):
            return np.asarray(np.log1p(margins / self.unit_))
        return np.asarray(np.log1p(np.interp(margins, deciles, np.arange(11))))

    def _choose(self, scores: Array) -> tuple[Array, Array]:
        shifted = scores + self.offsets_
        second, first = np.partition(shifted, -2, axis=1)[:, -2:].T
        return shifted.argmax(1), first - second


def _balancing_offsets(scores: Array, y: Array) -> Array:
    """Offsets that maximise accuracy plus balanced accuracy, if scores are normal in each class.

    The threshold goes midway between the classes' means, then a little towards the smaller class.
    """
    classes = scores.shape[1]
    scores = scores - scores.mean(1, keepdims=True)
    means = np.array([scores[y == label].mean(0) for label in range(classes)])
    spread = (scores - means[y]).std()
    # Where the classes hardly differ, the optimum is to always answer the majority: stop short.
    gap = max(np.trace(means - means.mean(0)) / (classes - 1), spread, 1e-12)
    worth = np.bincount(y) / len(y) + 1 / classes
    return np.asarray(np.log(worth) * spread**2 / gap * classes / (classes - 1) - means.mean(0))


def _sigmoid(logits: Array) -> Array:
    return np.asarray((1 + np.tanh(logits / 2)) / 2)


def _logistic_fit(margins: Array, right: Array) -> Array:
    """The intercept and slope of Platt scaling, with a slope of at least 0.

    One right and one wrong answer at margin 0 are added, so that flawless data has a finite fit.
    """
    from sklearn.linear_model import LogisticRegression  # `predict` only applies the curve

    margins, right = np.append(margins, [0, 0]), np.append(right, [0, 1])
    fitted = LogisticRegression(C=100, tol=1e-6).fit(margins[:, None], right)
    curve = np.append(fitted.intercept_, fitted.coef_)
    return curve if curve[1] >= 0 else np.array([np.log(right.sum() / (1 - right).sum()), 0])
