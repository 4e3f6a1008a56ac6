"""What is recorded about each tested image."""

import numpy as np

from facegender.learning.decision import Decision
from facegender.numerics.arrays import Array


def outcomes(decision: Decision, scores: Array, y: Array) -> dict[str, Array]:
    """The answer, its confidence, the true class's rank and, of two classes, the second's lead."""
    predicted, confidence = decision.decide(scores)
    shifted = scores + decision.offsets_
    true_scores = shifted[np.arange(len(y)), y]
    rank = np.where(predicted == y, 1, np.maximum((shifted >= true_scores[:, None]).sum(1), 2))
    lead = shifted[:, 1] - shifted[:, 0] if scores.shape[1] == 2 else np.full(len(y), np.nan)
    return {"predicted": predicted, "confidence": confidence, "rank": rank, "score": lead}
