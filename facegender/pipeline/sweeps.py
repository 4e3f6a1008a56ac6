"""Expanding a sweep into its points."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from facegender.errors import InputError
from facegender.learning.protocol import Protocol, Target
from facegender.learning.recipe import Json, Recipe
from facegender.numerics.step import Count
from facegender.pipeline.checking import checked
from facegender.pipeline.config import Config, Sweep
from facegender.pipeline.recipes import check_recipe, for_target, with_settings

SIZES = {"train_size": "gender", "train_per_subject": "identity"}
MAX_POINTS = 500


class Point(NamedTuple):
    values: Json  # what was varied, by the name that the user gave it
    protocol: Protocol
    recipe: Recipe


def sweep_points(config: Config, sweep: Sweep, where: str) -> Iterator[Point]:
    """Every combination of values and variants, for each target that the sweep applies to."""
    combinations = [
        dict(zip(sweep.vary, values, strict=True))
        for values, _ in zip(product(*sweep.vary.values()), range(MAX_POINTS + 1), strict=False)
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
    implied = {SIZES[key] for key in sweep.vary.keys() & SIZES} | {sweep.target} - {None}
    if len(implied) > 1:
        raise InputError(f"{where}: train_size is for gender, and train_per_subject for identity")
    written = config.recipes.get(sweep.method, {})
    both: list[Target] = ["gender", "identity"]
    return [t for t in both if implied <= {t} and (implied or for_target(written, t) is not None)]
