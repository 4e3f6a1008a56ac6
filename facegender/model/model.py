"""A trained model, applied through the very steps that trained it."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from facegender.errors import InputError, UnusableImageError
from facegender.faces.align import Aligned
from facegender.faces.decode import Picture
from facegender.faces.detect import Detector
from facegender.faces.seen import SeenPhotos
from facegender.features.network import Network
from facegender.learning.decision import Decision
from facegender.learning.gate import Gate
from facegender.learning.recipe import Branch, Json, Recipe
from facegender.learning.target import Target
from facegender.model.face_space import FaceSpace
from facegender.numerics.arrays import Array
from facegender.numerics.matrix import Matrix
from facegender.numerics.threads import blocks, each, stream
from facegender.raw.listing import find_images, printable

if TYPE_CHECKING:
    import pandas as pd

UNKNOWN = "unknown"
NOT_A_CROP = "not a face crop like those that the model was trained on"
STRANGER = "no close enough match among the people that the model knows"
UNCHECKED = "best guess only: this model cannot tell strangers from the people that it knows"
PHOTOS_A_BATCH = 128

Inputs = Picture | Iterable[Picture]
Answer = tuple[str | None, float | None, str, str | None, float | None]  # as a `Prediction` ends


class Prediction(NamedTuple):
    """A row for each face, the main one first, or one row for a picture that has none."""

    file: str
    face: int | None = None
    x: int | None = None
    y: int | None = None
    width: int | None = None
    height: int | None = None
    predicted: str | None = None
    confidence: float | None = None
    status: str = "ok"
    guess: str | None = None
    score: float | None = None


class Judgement(NamedTuple):
    """A row for each face. The last two say whether its guess may be given as a name."""

    scores: Array  # (n, classes)
    matches: Array  # the gate's score, or NaN
    is_named: Array


@dataclass
class Model:
    """It predicts a data set's label from appearance, and knows nothing more about a person."""

    target: Target
    classes: list[str]
    recipe: Recipe
    decision: Decision
    gate: Gate | None  # where there are strangers; format 1 has the decision's `least_score_`
    gate_branch: tuple[str, Branch] | None  # the embeddings that it reads, if it reads any
    detector: Detector
    face_space: FaceSpace | None
    trained_on: Array  # short digests of the training crops
    seen: SeenPhotos | None  # their looks, which the first release did not record
    card: Json

    @property
    def columns(self) -> tuple[str, ...]:
        """Of its table of predictions."""
        return Prediction._fields if self.target.has_strangers else Prediction._fields[:-2]

    @property
    def branches(self) -> dict[str, Branch]:
        """The recipe's, and the gate's."""
        return self.recipe.branches | dict([self.gate_branch] if self.gate_branch else [])

    @property
    def networks(self) -> dict[str, Network]:
        """By branch."""
        return {n: b.feature for n, b in self.branches.items() if isinstance(b.feature, Network)}

    def predict(self, inputs: Inputs, false_accept: float | None = None) -> "pd.DataFrame":
        """Label every face in a path, a folder, an RGB or grey array, or a list of these.

        `false_accept` replaces the share of strangers that an identity model may name.
        """
        photos = self.accepting(false_accept).predict_each(named_sources(inputs))
        return as_frame([row for photo in photos for row in photo], self.columns)

    def accepting(self, false_accept: float | None) -> Self:
        """The same model with another threshold for `unknown`."""
        if false_accept is None:
            return self
        if not 0 < false_accept < 1:
            raise InputError(f"false_accept must lie between 0 and 1, not {false_accept}")
        if not self.target.has_strangers:
            raise InputError(f"false_accept is for identity, and this is for {self.target.name}")
        if not self.gate or not self.gate.has_threshold_:
            raise InputError("this model has no threshold that can be moved; train it again")
        gate = replace(self.gate, false_accept=false_accept).restore(self.gate.state())
        return replace(self, gate=gate)

    def predict_each(self, sources: list[tuple[str, Picture]]) -> Iterator[list[Prediction]]:
        """The rows of each named source, in order."""

        def find(photo: Picture) -> list[Aligned] | str:
            try:
                return list(self.detector.crops(photo))
            except UnusableImageError as error:
                return str(error)

        def predict(part: slice) -> list[list[Prediction]]:
            names, photos = zip(*sources[part], strict=True)
            found = each(find, photos)
            faces = [face for photo in found if not isinstance(photo, str) for face in photo]
            answers = self._answers(faces)  # lazy, so no faces cost nothing

            def row(name: str, number: int, aligned: Aligned) -> Prediction:
                return Prediction._make((name, number, *aligned.face.box, *next(answers)))

            return [
                [Prediction(name, status=photo)]
                if isinstance(photo, str)
                else [row(name, *numbered) for numbered in enumerate(photo)]
                for name, photo in zip(names, found, strict=True)
            ]

        # Many photos: a batch for each thread. A few, which may be large: a photo for each.
        batches = blocks(len(sources), PHOTOS_A_BATCH)
        for batch in stream(predict, batches, most=None if len(batches) > 4 else 1):
            yield from batch

    def judge(self, crops: Array, poses: Array) -> Judgement:
        """Of aligned crops."""
        features = {name: _features(b, crops, poses) for name, b in self.branches.items()}
        projected = []
        for name, branch in self.recipe.branches.items():
            rows = features[name]
            for projection in branch.projections:
                rows = Matrix.of(projection.transform(rows))
            projected.append(rows)
        scores = self.recipe.classifier.scores(projected)
        if self.gate:
            embeddings = features[self.gate_branch[0]] if self.gate_branch else None
            matches = self.gate.matches(scores, self.decision.decide(scores)[0], embeddings)
            return Judgement(scores, matches, self.gate.admits(matches))
        least = self.decision.state()["least_score_"] if self.target.has_strangers else -np.inf
        return Judgement(scores, np.full(len(scores), np.nan), scores.max(1) >= least)

    def are_crops(self, crops: Array) -> Array:
        """Whether each is like the ready crops that it was trained on, if it was."""
        return self.face_space.contains(crops) if self.face_space else np.ones(len(crops), bool)

    def _answers(self, faces: list[Aligned]) -> Iterator[Answer]:
        crops = np.stack([face.crop for face in faces])
        scores, matches, are_named = self.judge(crops, np.array([face.pose for face in faces]))
        guesses, confidences = self.decision.decide(scores)
        are_crops = self.are_crops(crops)
        for row, guess in enumerate(self.classes[number] for number in guesses):
            match = float(matches[row]) if self.gate else None
            if not are_crops[row]:
                yield None, None, NOT_A_CROP, None, None
            elif not are_named[row]:
                yield UNKNOWN, None, STRANGER, guess, match
            elif self.gate and not self.gate.has_threshold_:
                yield guess, None, UNCHECKED, guess, None
            else:
                yield guess, float(confidences[row]), "ok", guess, match


def gate_branch(recipe: Recipe, name: str | None, detector: str) -> tuple[str, Branch]:
    """The recipe's branch of this name, or else one of the gate's own, with its name."""
    if name is not None and name in recipe.branches:
        return name, recipe.branches[name]
    return "(gate)", Branch.of_network(Network()).for_detector(detector)


def _features(branch: Branch, crops: Array, poses: Array) -> Matrix:
    def describe(block: slice) -> Array:
        return branch.feature.transform(branch.preprocess.transform(crops[block], poses[block]))

    return Matrix.of(np.concatenate(each(describe, blocks(len(crops), 32))), branch.root)


def as_frame(rows: list[Prediction], columns: tuple[str, ...]) -> "pd.DataFrame":
    import pandas as pd

    types = dict.fromkeys(("face", "x", "y", "width", "height"), "Int64")
    types |= {"predicted": "str", "confidence": "float", "guess": "str", "score": "float"}
    return pd.DataFrame(rows, columns=list(Prediction._fields)).astype(types)[list(columns)]


def named_sources(inputs: Inputs) -> list[tuple[str, Picture]]:
    """Each picture with its name for the `file` column. Folders are searched."""
    is_picture = isinstance(inputs, np.ndarray) and (
        inputs.ndim < 3 or (inputs.ndim == 3 and inputs.shape[2] <= 4)
    )
    items = [inputs] if is_picture or isinstance(inputs, str | os.PathLike) else inputs
    sources: list[tuple[str, Picture]] = []
    for number, item in enumerate(items):
        if not isinstance(item, str | os.PathLike):
            sources.append((f"array {number}", np.asarray(item)))
        elif os.path.isdir(item):
            folder = printable(os.fspath(item))
            sources += [
                (os.path.join(folder, name), path)
                for name, path in find_images(os.fspath(item)).items()
            ]
        else:
            sources.append((printable(os.fspath(item)), item))
    return sources
