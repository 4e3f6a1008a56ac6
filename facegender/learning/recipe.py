"""A method, as its steps: feature branches, the projections on each, and a classifier."""

from dataclasses import dataclass, replace
from typing import Any, Self

from facegender.classifiers.classifier import Classifier
from facegender.features.feature import Feature
from facegender.features.network import Network
from facegender.numerics.step import Step
from facegender.preprocess.preprocess import Preprocess
from facegender.projections.projection import Projection
from facegender.registry import CLASSIFIERS, FEATURES, PROJECTIONS, STEPS, step_class

Json = dict[str, Any]
GATE_BRANCH = "(gate)"  # no branch of a recipe can have this name


@dataclass
class Branch:
    preprocess: Preprocess
    feature: Feature
    root: bool
    projections: list[Projection]

    @staticmethod
    def of_network(network: Network) -> "Branch":
        return Branch(Preprocess(**network.usual_preprocess), network, False, [])

    def for_detector(self, kind: str) -> "Branch":
        """A ready crop has no margin to trim and no landmarks, and a network must find its face."""
        preprocess = replace(self.preprocess, realign=False)
        if kind == "none":
            realign = self.preprocess.realign or isinstance(self.feature, Network)
            preprocess = replace(
                preprocess, crop=1.0, face_right=False, trim=False, realign=realign
            )
        return replace(self, preprocess=preprocess)


@dataclass
class Recipe:
    branches: dict[str, Branch]
    classifier: Classifier
    balance: bool

    @classmethod
    def from_json(cls, recipe: Json) -> Self:
        """From the checked form that `to_json` gives, which is also a valid recipe in a config."""

        def steps(names: dict[str, str], settings: Json) -> list[Any]:
            return [step_class(name)(**settings[name]) for name in names if name in settings]

        branches = {
            name: Branch(
                Preprocess(**branch["preprocess"]),
                steps(FEATURES, branch)[0],
                branch["root"],
                steps(PROJECTIONS, branch),
            )
            for name, branch in recipe["branches"].items()
        }
        return cls(branches, steps(CLASSIFIERS, recipe)[0], recipe["balance"])

    def to_json(self) -> Json:
        def named(*steps: Step) -> Json:
            return {step_name(step): step.get_params() for step in steps}

        branches = {
            name: named(branch.preprocess, branch.feature, *branch.projections)
            | {"root": branch.root}
            for name, branch in self.branches.items()
        }
        return {"branches": branches, **named(self.classifier), "balance": self.balance}

    def for_detector(self, kind: str) -> Self:
        return replace(self, branches={n: b.for_detector(kind) for n, b in self.branches.items()})

    @property
    def networks(self) -> list[Network]:
        return [b.feature for b in self.branches.values() if isinstance(b.feature, Network)]

    def learned_steps(self) -> dict[str, Step]:
        """Each step that learns, under the name that its arrays have in a model."""
        steps: dict[str, Step] = {
            f"{name}.{step_name(projection)}": projection
            for name, branch in self.branches.items()
            for projection in branch.projections
        }
        return steps | {"classifier": self.classifier}


def step_name(step: Step) -> str:
    path = f"{type(step).__module__}:{type(step).__name__}"
    return next(name for name, registered in STEPS.items() if registered == path)
