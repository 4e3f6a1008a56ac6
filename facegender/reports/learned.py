"""Pictures of what the models learned."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from textwrap import fill

import numpy as np

from facegender.features.lbp import Lbp
from facegender.features.pixels import Pixels
from facegender.files.storage import written
from facegender.learning.recipe import Branch, Recipe, step_name
from facegender.model.format import load, read_description
from facegender.model.model import Model
from facegender.numerics.arrays import Array
from facegender.reports.canvas import pictures, save, short
from facegender.reports.pages import PRIVATE

# An average of very few people is a portrait, which belongs in the gallery with the photos.
LEAST_PEOPLE_IN_A_MEAN = 4
LEAST_PEOPLE_IN_A_BASIS = 10
MOST_IN_A_MEAN = 1000
MOST_MEANS = 11


def mean_faces(
    crops: Callable[[Array], Array], labels: Array | None, people: Array
) -> dict[str, tuple[Array, int]]:
    """The mean of all faces and of each label's, with the number of people in each.

    `crops` gives the faces at some positions.
    """
    members = {"All faces": np.arange(len(people))}
    if labels is not None:
        common = [label for label, _ in Counter(labels).most_common(MOST_MEANS) if label]
        members |= {
            fill(short(label, 72), 24): np.flatnonzero(labels == label) for label in sorted(common)
        }
    means = {}
    for title, rows in members.items():
        rows = rows[:: -(-len(rows) // MOST_IN_A_MEAN)]
        means[title] = crops(rows).mean(0).round().astype(np.uint8), len(set(people[rows]))
    return means


def write_learned(models: list[Path], means: dict[str, tuple[Array, int]], folder: Path) -> None:
    """`means` has mean faces by title, each with the number of people in it."""
    with written(folder) as scratch:
        (scratch / PRIVATE).mkdir(parents=True)
        for public, place in ((True, scratch), (False, scratch / PRIVATE)):
            shown = {
                t: mean for t, (mean, n) in means.items() if (n >= LEAST_PEOPLE_IN_A_MEAN) == public
            }
            if shown:
                save(pictures(shown), place, "mean_faces")
        drawn: dict[str, dict[str, Array]] = {
            "eigenfaces": {},
            "directions": {},
            "block_weights": {},
        }
        people = LEAST_PEOPLE_IN_A_BASIS
        for path in models:
            recipe = Recipe.from_json(read_description(path)["recipe"])
            if any(isinstance(branch.feature, Pixels | Lbp) for branch in recipe.branches.values()):
                model = load(path)
                people = min(people, model.card["people"] or model.card["images"])
                for figure, title, image in _pictures_of(model):
                    drawn[figure].setdefault(title, image)
        for name, images in drawn.items():
            is_private = name != "block_weights" and people < LEAST_PEOPLE_IN_A_BASIS
            if images:
                colours = "viridis" if name == "block_weights" else "gray"
                save(
                    pictures(images, colours=colours),
                    scratch / PRIVATE if is_private else scratch,
                    name,
                )


def _pictures_of(model: Model) -> Iterator[tuple[str, str, Array]]:
    """(figure, title, image) for each projection of pixels and each branch of LBP."""
    method, start = model.card["method"], 0
    for branch in model.recipe.branches.values():
        if isinstance(branch.feature, Pixels):
            for name, axes in _axes_in_feature_space(branch):
                for number, axis in enumerate(axes.T[: 8 if name == "pca" else 2], 1):
                    image = axis.reshape(*branch.preprocess.shape[:2], -1).mean(2)
                    if name == "pca":
                        yield "eigenfaces", f"Eigenface {number}", image
                    else:
                        yield "directions", f"{method}: {name.upper()} {number}", image
        width = _output_width(branch)
        if (
            isinstance(branch.feature, Lbp)
            and (pull := model.recipe.classifier.directions()) is not None
        ):
            pull = pull[start : start + width]
            if branch.projections:
                _, axes = _axes_in_feature_space(branch)[-1]
                pull = axes @ pull
            grid = branch.feature.grid
            yield "block_weights", method, np.linalg.norm(pull.reshape(grid, grid, -1), axis=2)
        start += width


def _axes_in_feature_space(branch: Branch) -> list[tuple[str, Array]]:
    """Each projection's axes, multiplied by those of the projections before it."""
    chain: list[tuple[str, Array]] = []
    for projection in branch.projections:
        axes = chain[-1][1] @ projection.axes_ if chain else projection.axes_
        chain.append((step_name(projection), axes))
    return chain


def _output_width(branch: Branch) -> int:
    if branch.projections:
        return int(branch.projections[-1].axes_.shape[1])
    return int(branch.feature.transform(np.zeros((1, *branch.preprocess.shape), np.uint8)).shape[1])
