"""The stages that a config calls for. Equal settings give equal keys, so stages are shared."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from facegender.errors import InputError
from facegender.faces.weights import detector_kind
from facegender.files.digests import canonical, digest
from facegender.learning.protocol import Protocol
from facegender.learning.recipe import Branch, Json, Recipe, step_name
from facegender.numerics.step import Step
from facegender.pipeline.code_digest import code_digest
from facegender.pipeline.config import Config
from facegender.pipeline.survey import Survey, choose_targets
from facegender.pipeline.sweeps import Point, sweep_points
from facegender.raw.listing import fingerprint
from facegender.registry import STEPS

MAX_THREADS = 8
LITTLE_DATA = 1500


@dataclass(frozen=True)
class Stage:
    """One configured step. `key` is a digest of its settings and of all that it is made from."""

    rule: str
    key: str
    settings: Json
    sources: tuple["Stage", ...]
    split: str | None = None


class Method(NamedTuple):
    recipe: Recipe
    classifier: Stage
    learned: dict[str, Stage]  # named as in `Recipe.learned_steps`


class Plan:
    def __init__(self, config: Config, trust_saved_survey: bool = False) -> None:
        self.config = config
        self.detector = detector_kind(config.detector)
        self.stages: dict[str, Stage] = {}
        self.splits: dict[str, Protocol] = {}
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
        self.sweeps: dict[tuple[str, str], list[tuple[Json, Stage]]] = {}
        for (section, name), sweep in points.items():
            self._add_sweep(section, name, sweep)

    def threads(self, is_costly: bool = False) -> int:
        """On little data most jobs are mostly start-up, and more at once beat more threads."""
        return MAX_THREADS if is_costly or self.survey.image_count >= LITTLE_DATA else 1

    def shard_threads(self, cores: int, is_costly: bool) -> int:
        """Together the shards of a stage fill the cores."""
        return min(math.ceil(cores / self.parts), self.threads(is_costly))

    def model_settings(self, target: str, method: str) -> Json:
        recipe, classifier, _ = self.methods[target, method]
        source = {key: self.config.summary()[key] for key in ("images", "labels", "detector")}
        return {
            "method": method,
            "detector": self.detector,
            "recipe": recipe.to_json(),
            "decision": classifier.settings["decision"],
            "settings": source | self.splits[target].to_json(),
        }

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
        split = self._split(protocol)
        learned, tips, roots = {}, [], []
        for name, branch in recipe.branches.items():
            stage, root = self._features(branch), branch.root
            for projection in branch.projections:
                stage = self._add(projection, [stage], split, roots=[root])
                learned[f"{name}.{stage.rule}"], root = stage, False
            tips.append(stage)
            roots.append(root)
        decision: Json = {"balance": recipe.balance}
        if protocol.target.has_strangers:  # a few images a person cannot place a threshold each
            decision = {"balance": False, "false_accept": self.config.false_accept}
        supervised = any(p.supervised for b in recipe.branches.values() for p in b.projections)
        classifier = self._add(
            recipe.classifier, tips, split, roots=roots, decision=decision, supervised=supervised
        )
        return Method(recipe, classifier, learned | {"classifier": classifier})

    def _features(self, branch: Branch) -> Stage:
        if self.detector == "none":  # a ready crop has no margin to trim, and no landmarks
            branch.preprocess = replace(branch.preprocess, crop=1.0, face_right=False, trim=False)
        branch.feature.require()
        preprocessed = self._add(branch.preprocess, [])
        folder = branch.feature.outside_files()
        outside = {"files": fingerprint(sorted(Path(folder).resolve().iterdir()))} if folder else {}
        return self._add(branch.feature, [preprocessed], **outside)

    def _split(self, protocol: Protocol) -> str:
        name = protocol.target.name
        if protocol != self.config.protocol(protocol.target):
            name += f"-{protocol.train_size or protocol.train_per_subject}"
        self.splits[name] = protocol
        return name

    def _add(
        self, step: Step, sources: list[Stage], split: str | None = None, **more: object
    ) -> Stage:
        rule = step_name(step)
        settings = {"step": rule, "options": step.get_params(), **more}
        if split:  # a sweep's other training sizes need no final model
            settings["final"] = split == self.splits[split].target.name
        key = digest([settings, [source.key for source in sources], split])
        stage = Stage(rule, key, settings, tuple(sources), split)
        return self.stages.setdefault(key, stage)


def job_settings(job: str, **settings: object) -> str:
    """A job's own settings and the digest of its code, as one string for Snakemake to compare."""
    modules = [f"facegender.pipeline.jobs.{job}"]
    if "step" in settings:
        modules.append(STEPS[str(settings["step"])].partition(":")[0])
    return canonical({"job": job, "code": code_digest(*modules), **settings})


def _unsampled(protocol: Protocol) -> Protocol:
    return replace(protocol, train_size=None)
