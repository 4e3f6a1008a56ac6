"""Checking a recipe as a user wrote it."""

import copy
import re
from collections.abc import Iterable
from typing import Any

from facegender.errors import InputError
from facegender.learning.recipe import Branch, Json, Recipe
from facegender.learning.target import GENDER, IDENTITY, USUAL_TARGETS, Target
from facegender.pipeline.checking import checked, unknown_key
from facegender.registry import CLASSIFIERS, FEATURES, PROJECTIONS, step_class

SAFE_NAME = r"\w[\w-]*"


def targets_of(written: Json) -> list[str]:
    """The targets that have a recipe of their own under a method. None do where one serves all."""
    usual = [target.name for target in USUAL_TARGETS]
    return [
        key
        for key, part in written.items()
        if key in usual or (isinstance(part, dict) and "branches" in part and key != "branches")
    ]


def part_for(written: Json, target: Target) -> str | None:
    """The key of a target's recipe: its own name, or else that of the usual target of its kind."""
    like = IDENTITY if target.has_strangers else GENDER
    return next((name for name in (target.name, like.name) if written.get(name) is not None), None)


def is_written_in_full(written: Json) -> bool:
    """Whether this is a recipe with a classifier, and `preprocess` and a feature in each branch."""

    def has_any(section: object, names: Iterable[str]) -> bool:
        return isinstance(section, dict) and any(section.get(name) is not None for name in names)

    branches = written.get("branches")
    kept = [b for b in branches.values() if b is not None] if isinstance(branches, dict) else []
    are_whole = all(has_any(b, ["preprocess"]) and has_any(b, FEATURES) for b in kept)
    return bool(kept) and are_whole and has_any(written, CLASSIFIERS)


def check_recipe(written: object, where: str) -> Recipe:
    settings = _section(written, ["branches", "balance", *CLASSIFIERS], where)
    branches = {
        name: _check_branch(branch, f"{where}.branches.{name}")
        for name, branch in checked(Json, settings.get("branches", {}), f"{where}.branches").items()
        if branch is not None
    }
    if not branches or not all(re.fullmatch(SAFE_NAME, name) for name in branches):
        raise InputError(f"{where}.branches: give at least one, named with letters, digits, _ or -")
    classifier = _the_one(CLASSIFIERS, settings, where)
    if classifier.weights != "auto" and len(classifier.weights) != len(branches):
        raise InputError(f"{where}: weights must have one value for each of {', '.join(branches)}")
    return Recipe(
        branches, classifier, checked(bool, settings.get("balance", True), f"{where}.balance")
    )


def with_settings(recipe: Json, changes: Json, where: str) -> Json:
    """A copy with each dotted path of `changes` set. A leading `branches.` may be left out."""
    recipe = copy.deepcopy(recipe)
    for path, value in changes.items():
        *parents, last = path.split(".")
        node = recipe["branches"] if path.partition(".")[0] in recipe["branches"] else recipe
        for parent in parents:
            if not isinstance(node.get(parent), dict):
                known = [*node, *recipe["branches"]] if node is recipe else list(node)
                raise unknown_key(f"{where}: {path}: {parent}", known)
            node = node[parent]
        node[last] = value
    return recipe


def _check_branch(written: object, where: str) -> Branch:
    settings = _section(written, ["preprocess", "root", *FEATURES, *PROJECTIONS], where)
    feature = _the_one(FEATURES, settings, where)
    preprocess = _step("preprocess", {"preprocess": feature.usual_preprocess} | settings, where)
    root = checked(bool, settings.get("root", False), f"{where}.root")
    try:
        feature.check(preprocess.size, preprocess.colour)
    except ValueError as error:
        raise InputError(f"{where}: {error}") from None
    if root and feature.pretrained:
        raise InputError(f"{where}.root: embeddings can be negative, and have no square root")
    projections = [_step(name, settings, where) for name in PROJECTIONS if name in settings]
    return Branch(preprocess, feature, root, projections)


def _section(written: object, known: list[str], where: str) -> Json:
    """The entries that are not null; null is how an override removes a step."""
    section: Json = checked(Json, written, where)
    for key in section.keys() - known:
        raise unknown_key(f"{where}.{key}", known)
    return {key: value for key, value in section.items() if value is not None}


def _the_one(choices: dict[str, str], settings: Json, where: str) -> Any:
    named = [name for name in choices if name in settings]
    if len(named) != 1:
        found = f"{' and '.join(named)}; set all but one to null" if named else "none"
        raise InputError(f"{where}: needs exactly one of {', '.join(choices)}, and has {found}")
    return _step(named[0], settings, where)


def _step(name: str, settings: Json, where: str) -> Any:
    return checked(step_class(name), settings[name], f"{where}.{name}")
