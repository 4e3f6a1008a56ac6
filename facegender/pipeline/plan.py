"""The stages that a config calls for. Equal settings give equal keys, so stages are shared."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from facegender.errors import InputError
from facegender.faces.opencv import require_contrib
from facegender.faces.weights import detector_kind
from facegender.features.embedding import Embedding
from facegender.features.network import Network
from facegender.features.recogniser import network_file, weights_digest
from facegender.files.digests import canonical, digest
from facegender.learning.gate import Gate
from facegender.learning.protocol import Protocol
from facegender.learning.recipe import GATE_BRANCH, Branch, Json, Recipe, step_name
from facegender.numerics.step import Step
from facegender.pipeline.code_digest import code_digest
from facegender.pipeline.config import Config
from facegender.pipeline.stage_names import stage_key
from facegender.pipeline.survey import Survey, choose_targets
from facegender.pipeline.sweeps import Point, sweep_points
from facegender.preprocess.preprocess import Preprocess
from facegender.raw.listing import fingerprint
from facegender.registry import STEPS

MAX_THREADS = 8
LITTLE_DATA = 1500


@dataclass(frozen=True)
class Stage:
    """One configured step. `key` is its main settings in words, then a digest of them all and of
    all that it is made from.
    """

    step: str
    key: str
    settings: Json
    sources: tuple["Stage", ...]
    split: str | None = None

    @property
    def rule(self) -> str:
        return rule_name(self.step)


class Method(NamedTuple):
    recipe: Recipe
    classifier: Stage
    learned: dict[str, Stage]  # named as in `Recipe.learned_steps`
    gate_branch: str | None  # the branch that has the built-in network's embeddings, if one has


class Plan:
    def __init__(self, config: Config, trust_saved_survey: bool = False) -> None:
        self.config = config
        self.detector = detector_kind(config.detector)
        if self.detector != "yunet":  # ready crops need HOG and the cascade too
            require_contrib()
        self.stages: dict[str, Stage] = {}
        self.splits: dict[str, Protocol] = {}
        self.grouped_by: dict[str, Stage] = {}  # by split: the embeddings that find its people
        self.sweep_notes: dict[tuple[str, str], list[str]] = {}
        points = self._sweep_points()
        # A sample of the training set can be drawn whenever the whole can.
        protocols = [config.protocol(target) for target in config.wanted_targets]
        protocols += [_unsampled(p.protocol) for sweep in points.values() for p in sweep]
        self.survey = Survey.of(config, list(dict.fromkeys(protocols)), trust_saved_survey)
        targets, self.notes = choose_targets(config, self.survey)
        self.targets = [target.name for target in targets]
        self.parts = math.ceil(self.survey.image_count / config.shard_size)
        self.methods: dict[tuple[str, str], Method] = {
            (target.name, name): self._method(config.recipe(name, target), config.protocol(target))
            for target in targets
            for name in config.methods
        }
        self.method_stages = list(self.stages.values())
        self.second_teacher = self._second_teacher()
        self.sweeps: dict[tuple[str, str], list[tuple[Json, Stage]]] = {}
        for (section, name), sweep in points.items():
            self._add_sweep(section, name, sweep)

    def threads(self, is_costly: bool = False) -> int:
        """On little data a job gains little from threads, and more jobs at once are faster."""
        return MAX_THREADS if is_costly or self.survey.image_count >= LITTLE_DATA else 1

    def shard_threads(self, cores: int, is_costly: bool) -> int:
        """Together the shards of a stage fill the cores."""
        return min(math.ceil(cores / self.parts), self.threads(is_costly))

    def model_settings(self, target: str, method: str) -> Json:
        recipe, classifier, _, gate_branch = self.methods[target, method]
        source = {key: self.config.summary()[key] for key in ("images", "labels", "detector")}
        source |= {"network": self.config.summary()["network"]} if recipe.networks else {}
        is_deep = any(isinstance(b.feature, Embedding) for b in recipe.branches.values())
        return {
            "method": method,
            "device": self.config.device if is_deep else "auto",
            "detector": self.detector,
            "network": self.config.network if recipe.networks else None,
            "recipe": recipe.to_json(),
            "decision": classifier.settings["decision"],
            "gate": classifier.settings.get("gate"),
            "gate_branch": gate_branch,
            "settings": source | self.splits[target].to_json(),
        }

    def notes_on(self, sections: set[str]) -> list[str]:
        """What was left out of the sweeps of these sections."""
        return [
            n
            for (within, _), notes in self.sweep_notes.items()
            if within in sections
            for n in notes
        ]

    def artifacts(self, place_of: Callable[[Stage], str]) -> list[Json]:
        """A row for each stage of each method, in the order that data flows."""
        rows = []
        for (target, name), (recipe, classifier, *_) in self.methods.items():
            tips = zip([*recipe.branches, GATE_BRANCH], classifier.sources, strict=False)
            stages = [(branch, stage) for branch, tip in tips for stage in _chain(tip)]
            steps: list[tuple[str | None, str, object, str]] = [
                (None, "split", self.splits[target].to_json(), f"splits/{target}.parquet"),
                *(
                    (branch, stage.step, stage.settings["options"], place_of(stage))
                    for branch, stage in [*stages, (None, classifier)]
                ),
                (None, "predict", {}, f"predictions/{target}/{name}.parquet"),
                (None, "export", {}, f"models/{target}/{name}"),
            ]
            rows += [
                {"target": target, "method": name, "branch": branch, "step": step}
                | {"settings": json.dumps(settings), "path": path}
                for branch, step, settings, path in steps
            ]
        return rows

    def provenance(self) -> Json:
        recipes = {
            f"{name} for {target}": m.recipe.to_json() for (target, name), m in self.methods.items()
        }
        return {"settings": self.config.summary(), "recipes": recipes}

    def _sweep_points(self) -> dict[tuple[str, str], list[Point]]:
        points = {}
        for section in ("sweeps", "papers"):
            for name, sweep in getattr(self.config, section).items():
                try:
                    if sweep:
                        points[section, name] = list(
                            sweep_points(self.config, sweep, f"{section}.{name}")
                        )
                except InputError as error:
                    if section == "sweeps":
                        raise
                    # A user's change to a paper's recipe must not stop runs that do not need it.
                    self.sweep_notes[section, name] = [f"Left out {error}."]
        return points

    def _add_sweep(self, section: str, name: str, points: list[Point]) -> None:
        planned, obstacles = [], []
        for values, protocol, recipe in points:
            target, obstacle = protocol.target.name, self.survey.obstacle(_unsampled(protocol))
            if self.config.targets and target not in self.config.targets:
                obstacles.append(f"{target} is not among the targets")
            elif obstacle:
                obstacles.append(f"for {target}, {obstacle}")
            else:
                labels = {"target": target} | values
                planned.append((labels, self._method(recipe, protocol).classifier))
        obstacles = list(dict.fromkeys(obstacles))
        if planned:
            self.sweeps[section, name] = planned
        elif section == "sweeps":
            raise InputError(f"sweeps.{name} cannot run: {'; '.join(obstacles)}")
        self.sweep_notes[section, name] = [f"Left out of {name}: {reason}." for reason in obstacles]

    def _method(self, recipe: Recipe, protocol: Protocol) -> Method:
        recipe, split = recipe.for_detector(self.detector), self._split(protocol)
        features = {n: self._features(b, self.config.network) for n, b in recipe.branches.items()}
        # Every step of such a recipe leaves out the images that its network was trained on.
        unseen = {"unseen_by": network_settings(self.config.network)} if recipe.networks else {}
        learned, tips, roots = {}, [], []
        for name, branch in recipe.branches.items():
            stage, root = features[name], branch.root
            for projection in branch.projections:
                stage = self._add(projection, [stage], split, roots=[root], **unseen)
                learned[f"{name}.{stage.step}"], root = stage, False
            tips.append(stage)
            roots.append(root)
        supervised = any(p.supervised for b in recipe.branches.values() for p in b.projections)
        settings: Json = {"roots": roots, "supervised": supervised, **unseen}
        settings["decision"] = {"balance": recipe.balance}
        shared_with_gate = None
        if protocol.target.has_strangers:
            tips.append(self._builtin_embeddings())
            shared_with_gate = next((n for n, stage in features.items() if stage is tips[-1]), None)
            settings["decision"] = {"balance": False}  # a few images cannot place a threshold each
            gate = Gate(self.config.false_accept, not recipe.classifier.has_steady_scale)
            settings["gate"] = gate.get_params()
        classifier = self._add(recipe.classifier, tips, split, **settings)
        return Method(recipe, classifier, learned | {"classifier": classifier}, shared_with_gate)

    def _second_teacher(self) -> Stage | None:
        if not (model := self.config.training.second_teacher):
            return None
        preprocess = Preprocess(168, colour=True, face_right=True, trim=True)
        branch = Branch(preprocess, Embedding(model), False, []).for_detector(self.detector)
        return self._features(branch, self.config.network)

    def _builtin_embeddings(self) -> Stage:
        return self._features(Branch.of_network(Network()).for_detector(self.detector), "builtin")

    def _features(self, branch: Branch, network: str) -> Stage:
        branch.feature.require()
        sources = [] if branch.preprocess.changes_nothing else [self._add(branch.preprocess, [])]
        outside: Json = network_settings(network) if isinstance(branch.feature, Network) else {}
        if folder := branch.feature.outside_files():
            outside = {"files": fingerprint(sorted(Path(folder).resolve().iterdir()))}
        if isinstance(branch.feature, Embedding):
            outside["device"] = self.config.device
        return self._add(branch.feature, sources, **outside)

    def _split(self, protocol: Protocol) -> str:
        name = protocol.target.name
        if protocol != self.config.protocol(protocol.target):
            name += f"-{protocol.train_size or protocol.train_per_subject}"
        self.splits[name] = protocol
        if self.survey.needs_face_groups(_unsampled(protocol)):
            self.grouped_by[name] = self._builtin_embeddings()
        return name

    def _add(
        self, step: Step, sources: list[Stage], split: str | None = None, **more: object
    ) -> Stage:
        name = step_name(step)
        settings = {"step": name, "options": step.get_params(), **more}
        if split:  # a sweep's other training sizes need no final model
            settings["final"] = split == self.splits[split].target.name
        code = digest([settings, [source.key for source in sources], split])
        branches = sources[:-1] if "gate" in settings else sources
        key = stage_key(step, [(source.step, source.key) for source in branches], code)
        stage = Stage(name, key, settings, tuple(sources), split)
        return self.stages.setdefault(key, stage)


def _chain(stage: Stage) -> list[Stage]:
    """A branch up to this stage, from its start."""
    return [*(_chain(stage.sources[0]) if stage.sources else []), stage]


def rule_name(step: str) -> str:
    """A step's rule has its name, but `snakemake network` trains a network."""
    return "run_network" if step == "network" else step


def network_settings(setting: str) -> Json:
    """A network is known by its content, which may change under one name."""
    return {"network": setting, "weights": _digest_of_network(setting)}


@cache  # every point of a sweep asks
def _digest_of_network(setting: str) -> str:
    return weights_digest(network_file(setting).read_bytes())


def job_settings(job: str, **settings: object) -> str:
    """A job's own settings and the digest of its code, as one string for Snakemake to compare."""
    modules = [f"facegender.pipeline.jobs.{job}"]
    if "step" in settings:
        modules.append(STEPS[str(settings["step"])].partition(":")[0])
    if job == "describe":  # it keeps the rows of unchanged photos, which preprocessing also shaped
        modules.append("facegender.pipeline.jobs.preprocess")
    return canonical({"job": job, "code": code_digest(*modules), **settings})


def _unsampled(protocol: Protocol) -> Protocol:
    return replace(protocol, train_size=None)
