"""The ready model: the built-in network's own answer, with nothing fitted to a user's photos."""

from dataclasses import dataclass

import numpy as np

from facegender.classifiers.classifier import Classifier, Features, as_branches
from facegender.faces.detect import make_detector
from facegender.faces.weights import detector_kind, detector_weights
from facegender.features.network import Network
from facegender.learning.decision import Decision
from facegender.learning.recipe import Branch, Recipe
from facegender.learning.target import GENDER
from facegender.model.model import Model
from facegender.numerics.arrays import Array

NAME = "gender"


@dataclass
class _AsGiven(Classifier):
    def scores(self, features: Features) -> Array:
        return as_branches(features)[0][:]


@dataclass
class _Likeliest(Decision):
    """The scores are probabilities, which were calibrated when the network was made."""

    def __post_init__(self) -> None:
        self.offsets_ = np.zeros(2)

    def decide(self, scores: Array) -> tuple[Array, Array]:
        return scores.argmax(1), scores.max(1)


def ready_model(detector: str) -> Model:
    kind, network = detector_kind(detector), Network(["gender"], views="until_sure")
    branch = Branch.of_network(network).for_detector(kind)
    card = {"method": "ready", "settings": {"images": "FairFace"}}
    return Model(
        target=GENDER,
        classes=["female", "male"],
        recipe=Recipe({"network": branch}, _AsGiven(), balance=False),
        decision=_Likeliest(),
        gate=None,
        gate_branch=None,
        detector=make_detector(kind, detector_weights(detector)),
        face_space=None,
        trained_on=np.empty(0, "S16"),
        seen=None,
        card=card | {"fingerprint": network.recogniser.digest},
    )
