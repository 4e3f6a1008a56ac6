"""Turning scores into probabilities that hold."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from facegender.numerics.arrays import Array


def calibrated_sharpness(logits: Array, y: Array) -> float:
    """The factor on logits under which the labels `y` are likeliest (Guo et al. 2017)."""

    def loss(factor: float) -> float:
        return float(-log_softmax(factor * logits, axis=1)[np.arange(len(y)), y].sum())

    return float(minimize_scalar(loss, bounds=(0.1, 6)).x)
