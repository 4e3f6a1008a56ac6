"""The settings of a run, checked and coerced once. `config.yaml` explains each."""

import glob
import os
import re
from dataclasses import dataclass, field, fields, replace
from os.path import expanduser
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, TypeVar

from annotated_types import Ge, Interval, MinLen
from pydantic import AfterValidator, BeforeValidator, Field

from facegender.errors import InputError
from facegender.faces.weights import detector_kind
from facegender.features.recogniser import open_recogniser
from facegender.learning.protocol import Protocol
from facegender.learning.recipe import Json, Recipe
from facegender.learning.target import USUAL_TARGETS, Target
from facegender.numerics.step import Count
from facegender.pipeline.checking import checked, unknown_key
from facegender.pipeline.recipes import SAFE_NAME, check_recipe, part_for, targets_of
from facegender.raw.labels import LabelSources

STRICT = {"extra": "forbid", "coerce_numbers_to_str": True}
Item = TypeVar("Item")


def _listed(value: object) -> object:
    """`--config methods=fusion,best` arrives as one string."""
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value


def _paths(value: object) -> object:
    return [] if value is None else [value] if isinstance(value, str) else value


def _target_name(name: str) -> str:
    """As the labels' headers are read. It also names folders."""
    name = name.strip().casefold()
    if name in ("file", "split", "stages") or not re.fullmatch(r"\w[\w -]*", name):
        raise ValueError(
            "a target is identity or a column of labels, named with letters, digits, spaces, _ or "
            "-, and not file, split or stages"
        )
    return name


def _code_page(name: str) -> str:
    try:
        b" ".decode(name, "ignore")
    except LookupError:
        raise ValueError("not a code page, such as cp1252, gbk or big5") from None
    return name


TargetName = Annotated[str, AfterValidator(_target_name)]
Several = Annotated[list[Item], BeforeValidator(_listed), MinLen(1)]
Name = Annotated[str, Field(pattern=f"^{SAFE_NAME}$")]


@dataclass
class Sweep:
    __pydantic_config__: ClassVar[Json] = STRICT

    method: str
    vary: Annotated[dict[str, Annotated[list[Any], MinLen(1)]], MinLen(1)]
    variants: dict[str, Json] = field(default_factory=dict)
    target: TargetName | None = None


@dataclass
class Training:
    __pydantic_config__: ClassVar[Json] = STRICT

    teacher: str = "builtin"
    second_teacher: Annotated[str, MinLen(1)] | None = None
    epochs: Count = 40
    labels: dict[str, Annotated[float, Ge(0)]] = field(default_factory=lambda: {"gender": 1.0})
    held_back: str | None = None


@dataclass
class Config:
    __pydantic_config__: ClassVar[Json] = STRICT

    images: Annotated[str, MinLen(1)] | None = None
    labels: Annotated[list[str], BeforeValidator(_paths)] = field(default_factory=list)
    label_pattern: str | None = None
    gender_values: dict[str, str] = field(default_factory=dict)
    columns: dict[str, str | dict[str, str | None] | None] = field(default_factory=dict)
    encoding: Annotated[str, AfterValidator(_code_page)] | None = None
    name: str | None = None
    results: Annotated[str, MinLen(1)] = "results"
    targets: Several[TargetName] | None = None
    methods: Several[str] = field(default_factory=lambda: ["pca_lda", "fusion", "ridge_kl", "best"])
    detector: str = "auto"
    network: str = "builtin"
    device: str = "auto"
    max_skipped: Annotated[float, Interval(ge=0, le=1)] = 0.3
    shard_size: Count = 8192
    folds: Annotated[int, Ge(2)] = 5
    seed: Annotated[int, Ge(0)] = 0
    gender_split: Literal["people", "images"] = "people"
    train_per_subject: Count | None = None
    repeats: Count = 10
    false_accept: Annotated[float, Interval(gt=0, lt=1)] = 0.05
    training: Training = field(default_factory=Training)
    recipes: dict[Name, Json] = field(default_factory=dict)
    sweeps: dict[Name, Sweep | None] = field(default_factory=dict)
    papers: dict[Name, Sweep | None] = field(default_factory=dict)

    @property
    def run(self) -> str:
        """The folder of this run's artifacts."""
        return (Path(self.results) / str(self.name)).as_posix()

    @property
    def label_sources(self) -> LabelSources:
        return LabelSources(
            self.images,
            self.labels,
            self.label_pattern,
            self.gender_values,
            self.columns,
            self.encoding,
        )

    @property
    def wanted_targets(self) -> list[Target]:
        named = [Target.named(name) for name in dict.fromkeys(self.targets or ())]
        return named or list(USUAL_TARGETS)

    def protocol(self, target: Target) -> Protocol:
        """Settings that do not bear on the target keep their defaults, so they rerun nothing."""
        protocol = Protocol(target, self.folds, self.seed)
        if target.people_apart:
            return replace(protocol, gender_split=self.gender_split)
        return self.with_training_images(protocol, self.train_per_subject)

    def with_training_images(self, protocol: Protocol, count: int | None) -> Protocol:
        if count is None:
            return protocol
        return Protocol(
            protocol.target, seed=self.seed, train_per_subject=count, repeats=self.repeats
        )

    def has_recipe(self, method: str, target: Target) -> bool:
        written = self.recipes.get(method, {})
        return not targets_of(written) or part_for(written, target) is not None

    def recipe(self, method: str, target: Target, where: str = "methods") -> Recipe:
        if method not in self.recipes:
            raise unknown_key(f"{where}.{method}", self.recipes)
        if not self.has_recipe(method, target):
            raise InputError(f"recipes.{method} has no recipe for {target.name}; set targets")
        written = self.recipes[method]
        if targets_of(written) and (part := part_for(written, target)):
            return check_recipe(written[part], f"recipes.{method}.{part}")
        return check_recipe(written, f"recipes.{method}")

    def summary(self) -> Json:
        """The settings that a report or a model card states."""
        bulky = ("recipes", "sweeps", "papers", "training", "results", "shard_size", "device")
        plain = {f.name: getattr(self, f.name) for f in fields(self) if f.name not in bulky}
        # Whole paths would tell a reader about the user's machine.
        return plain | {
            "images": _name_from(self.images),
            "labels": [Path(path).name for path in self.labels],
            "detector": detector_kind(self.detector),
            "network": Path(self.network).name,
        }


def load_config(written: Json) -> Config:
    """Check everything, and settle what is left to defaults. Raises InputError."""
    config = check_data_settings(written)
    config.methods = list(dict.fromkeys(config.methods))
    _check_recipes(config)
    return config


def check_data_settings(written: Json) -> Config:
    """As `load_config`, except that the recipes are not checked."""
    known = Config.__dataclass_fields__
    given = {key: value for key, value in written.items() if value is not None or key not in known}
    config: Config = checked(Config, given)
    if config.images is not None:
        config.images = str(Path(expanduser(config.images)).resolve())
    config.labels = [file for pattern in config.labels for file in _label_files(pattern)]
    config.results = str(Path(expanduser(config.results)))
    config.name = config.name or _name_from(config.images)
    if not re.fullmatch(r"[^./\\{}][^/\\{}]*", config.name):
        raise InputError(f"name: {config.name!r} must be a plain folder name, with no / or braces")
    if re.search("[{}]", config.results):
        raise InputError(
            "results: Snakemake cannot write to a path with braces; give a relative one"
        )
    if config.images and Path(config.images).is_relative_to(Path(config.run).resolve()):
        raise InputError(f"results: the run's folder {config.run} would hold the images; set name")
    if config.images == str(Path(config.results).resolve()) or Path(config.results).is_file():
        raise InputError(f"results: {config.results} must be a folder, and not that of the images")
    if config.detector == "auto":
        config.detector = "yunet" if config.images else "none"
    if detector_kind(expanduser(config.detector)) != config.detector:
        config.detector = os.path.abspath(expanduser(config.detector))
    config.network, config.training.teacher = map(
        _network, (config.network, config.training.teacher)
    )
    _check_pattern(config.label_pattern, "label_pattern")
    if config.label_pattern is not None and not re.compile(config.label_pattern).groupindex:
        raise InputError("label_pattern: needs a named group, such as (?P<gender>...)")
    _check_pattern(config.training.held_back, "training.held_back")
    return config


def _label_files(pattern: str) -> list[str]:
    path = Path(expanduser(pattern))
    files = [str(path)] if path.exists() else sorted(glob.glob(str(path)))
    if not files:
        raise InputError(f"labels: there is no file at {pattern}")
    return [os.path.abspath(file) for file in files]


def _name_from(images: str | None) -> str:
    """`lfw/images` and `lfw.tar.gz` both give `lfw`."""
    if images is None:
        return "orl"
    path = Path(images)
    name = path.parent.name if path.name.lower() == "images" else path.name
    name = re.sub(r"\.(zip|tgz|tar(\.\w+)?)$", "", name, flags=re.IGNORECASE)
    return re.sub(r"[^\w-]+", "_", name).strip("_") or "images"


def _network(setting: str) -> str:
    if setting == "builtin":
        return setting
    path = os.path.abspath(expanduser(setting))
    open_recogniser(path)
    return path


def _check_pattern(pattern: str | None, key: str) -> None:
    try:
        re.compile(pattern or "")
    except re.error as error:
        raise InputError(f"{key}: not a regular expression ({error})") from None


def _check_recipes(config: Config) -> None:
    """Unused recipes too: a slip in one should not wait for the day that it is run."""
    for method in config.methods:
        if method not in config.recipes:
            raise unknown_key(f"methods.{method}", config.recipes)
    for method, written in config.recipes.items():
        if not (targets := targets_of(written)):
            check_recipe(written, f"recipes.{method}")
        for key, part in written.items() if targets else ():
            if key not in targets:
                raise InputError(f"recipes.{method}.{key}: belongs under {' or '.join(targets)}")
            if part is not None:
                check_recipe(part, f"recipes.{method}.{key}")
