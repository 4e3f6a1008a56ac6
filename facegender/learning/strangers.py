"""How well the best of a model's people matches a stranger."""

from typing import NamedTuple

import numpy as np

from facegender.numerics.arrays import Array

USUAL_SHARE = 0.05


class Strangers(NamedTuple):
    """A Gumbel law, which maxima follow. Two moments are steadier than the tail of a few values."""

    place: float
    spread: float

    @staticmethod
    def of(best_matches: Array) -> "Strangers":
        spread = max(float(best_matches.std()) * 6**0.5 / np.pi, 1e-9)
        return Strangers(float(best_matches.mean()) - np.euler_gamma * spread, spread)

    @property
    def threshold(self) -> float:
        """The match that `USUAL_SHARE` of them reach."""
        return float(self.place - self.spread * np.log(-np.log(1 - USUAL_SHARE)))

    def share_below(self, matches: Array) -> Array:
        return np.exp(-np.exp(np.minimum((self.place - matches) / self.spread, 50)))

    def raised(self, step: float) -> "Strangers":
        return Strangers(self.place + step, self.spread)

    def allowing_for(self, people: int) -> "Strangers":
        """Measured on so few people, they may match better than they seemed to."""
        return self.raised(2.5 * self.spread / people**0.5)
