"""Expanding a sweep into its points."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product
from typing import NamedTuple

from facegender.errors import InputError
from facegender.learning.protocol import Protocol
from facegender.learning.recipe import Json, Recipe
from facegender.learning.target import USUAL_TARGETS, Target
from facegender.numerics.step import Count
from facegender.pipeline.checking import checked
from facegender.pipeline.config import Config, Sweep
from facegender.pipeline.recipes import check_recipe, with_settings

SIZES = {"train_size", "train_per_subject"}
MAX_POINTS = 500


class Point(NamedTuple):
    values: Json  # what was varied, by the name that the user gave it
    protocol: Protocol
    recipe: Recipe


def sweep_points(config: Config, sweep: Sweep, where: str) -> Iterator[Point]:
    """Every combination of values and variants, for each target that the sweep applies to."""
    combinations = [
        dict(zip(sweep.vary, values, strict=True))
        for values in islice(product(*sweep.vary.values()), MAX_POINTS + 1)
    ]
    variants = sweep.variants or {"": {}}
    if len(combinations) * len(variants) > MAX_POINTS:
        raise InputError(f"{where}: more than {MAX_POINTS} points")
    for target in _targets(config, sweep, where):
        base = config.recipe(sweep.method, target, f"{where}.method").to_json()
        for (variant, overrides), values in product(variants.items(), combinations):
            protocol = config.protocol(target)
            sizes = {
                key: checked(Count, values[key], f"{where}.vary.{key}")
                for key in values.keys() & SIZES
            }
            protocol = config.with_training_images(protocol, sizes.get("train_per_subject"))
            protocol = replace(protocol, train_size=sizes.get("train_size"))
            changes = {key: value for key, value in values.items() if key not in SIZES}
            # The variant comes last, so that it may remove a branch whose setting is varied.
            written = with_settings(with_settings(base, changes, where), overrides, where)
            labels = values | ({"variant": variant} if variant else {})
            yield Point(labels, protocol, check_recipe(written, where))


def _targets(config: Config, sweep: Sweep, where: str) -> list[Target]:
    """The sweep's own target, or else each that its method and its sizes apply to."""
    targets = [Target.named(sweep.target)] if sweep.target else config.wanted_targets
    sizes = sweep.vary.keys() & SIZES
    fitting = [target for target in targets if sizes <= {_size_key(target)}]
    if not fitting and not sweep.target:  # the plan then says that it is not among the targets
        fitting = [target for target in USUAL_TARGETS if sizes <= {_size_key(target)}]
    if not fitting:
        raise InputError(f"{where}: train_per_subject is for identity, and train_size for others")
    return [target for target in fitting if config.has_recipe(sweep.method, target)] or fitting


def _size_key(target: Target) -> str:
    return "train_per_subject" if target.has_strangers else "train_size"
