"""A trained model, applied through the very steps that trained it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from numbers import Real
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from facegender.errors import InputError, UnusableImageError
from facegender.faces.align import Aligned
from facegender.faces.decode import Photo
from facegender.faces.detector import LEAST_FACE, Detector
from facegender.faces.seen import SeenPhotos
from facegender.faces.video import frames
from facegender.features.network import Network
from facegender.learning.decision import Decision
from facegender.learning.gate import Gate
from facegender.learning.recipe import GATE_BRANCH, Branch, Json, Recipe
from facegender.learning.target import Target
from facegender.model.face_space import FaceSpace
from facegender.model.inputs import Inputs, Named, named_inputs
from facegender.numerics.arrays import Array
from facegender.numerics.matrix import Matrix
from facegender.numerics.threads import blocks, each, stream

if TYPE_CHECKING:
    import pandas as pd

UNKNOWN = "unknown"
NOT_A_CROP = "not a face crop like those that the model was trained on"
STRANGER = "no close enough match among the people that the model knows"
UNCHECKED = "best guess only: this model cannot tell strangers from the people that it knows"
PHOTOS_A_BATCH = 128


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
    time: float | None = None
    guess: str | None = None
    score: float | None = None


class Result(NamedTuple):
    """Of one photo or video."""

    rows: list[Prediction]
    least_face: int  # in pixels: smaller ones were not sought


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
    seen: SeenPhotos | None  # their looks, which format 1 lacks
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

    def predict(
        self,
        inputs: Inputs,
        false_accept: float | None = None,
        min_face: int | None = None,
        every: float = 1.0,
    ) -> "pd.DataFrame":
        """Label every face in a path, folder, bytes, file, image or array, or in a list of them.

        `false_accept` replaces the share of strangers that an identity model may name. `min_face`
        is the smallest face to seek, in pixels. A video gives a frame in `every` seconds.
        """
        results = self.accepting(false_accept).predict_each(named_inputs(inputs), min_face, every)
        return as_frame([row for result in results for row in result.rows], self.columns)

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

    def predict_each(
        self, inputs: list[Named], min_face: int | None = None, every: float = 1.0
    ) -> Iterator[Result]:
        """A result for each input, in order."""
        if min_face is not None and not (isinstance(min_face, Real) and min_face >= LEAST_FACE):
            raise InputError(f"min_face must be at least {LEAST_FACE} pixels, not {min_face!r}")
        if not (isinstance(every, Real) and every > 0):
            raise InputError(f"every must be a time in seconds above 0, not {every}")
        for is_video, alike in groupby(inputs, lambda named: named.is_video):
            if is_video:
                yield from (self._of_video(video, min_face, every) for video in alike)
                continue
            photos = list(alike)
            batches = [photos[block] for block in blocks(len(photos), PHOTOS_A_BATCH)]
            # Many photos: a batch for each thread. A few, which may be large: a photo for each.
            most = None if len(batches) > 4 else 1
            for results in stream(lambda batch: self._of_photos(batch, min_face), batches, most):
                yield from results

    def _of_photos(self, photos: list[Named], min_face: int | None) -> list[Result]:
        def find(named: Named) -> tuple[list[Aligned] | str, int]:
            least = 0
            try:
                photo = Photo(named.picture)
                least = min_face or self.detector.least_face(photo)
                return list(self.detector.crops(photo, min_face)), least
            except UnusableImageError as error:
                return str(error), least

        found = each(find, photos)
        answers = self._answers([f for faces, _ in found if isinstance(faces, list) for f in faces])

        def rows(named: Named, faces: list[Aligned] | str) -> Iterator[Prediction]:
            if isinstance(faces, str):
                yield Prediction(named.name, status=faces, time=named.time)
                return
            for number, aligned in enumerate(faces):
                box = Prediction(named.name, number, *aligned.face.box, time=named.time)
                yield box._replace(**next(answers))

        pairs = zip(photos, found, strict=True)
        return [Result(list(rows(named, faces)), least) for named, (faces, least) in pairs]

    def _of_video(self, video: Named, min_face: int | None, every: float) -> Result:
        assert isinstance(video.picture, str | os.PathLike)
        path, faults = video.picture, []

        def shots() -> Iterator[Named]:
            try:
                yield from (Named(video.name, pixels, time) for time, pixels in frames(path, every))
            except UnusableImageError as error:
                faults.append(Prediction(video.name, status=str(error)))

        results = list(stream(lambda shot: self._of_photos([shot], min_face)[0], shots(), most=4))
        rows = [row for result in results for row in result.rows]
        return Result(rows + faults, results[0].least_face if results else 0)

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

    def _answers(self, faces: list[Aligned]) -> Iterator[Json]:
        """Each face's cells of a `Prediction`. Nothing is computed until the first is wanted."""
        crops = np.stack([face.crop for face in faces])
        scores, matches, are_named = self.judge(crops, np.array([face.pose for face in faces]))
        guesses, confidences = self.decision.decide(scores)
        are_crops = self.are_crops(crops)
        for row, guess in enumerate(self.classes[number] for number in guesses):
            guessed = {"guess": guess, "score": float(matches[row]) if self.gate else None}
            if not are_crops[row]:
                yield {"status": NOT_A_CROP}
            elif not are_named[row]:
                yield guessed | {"predicted": UNKNOWN, "status": STRANGER}
            elif self.gate and not self.gate.has_threshold_:
                yield {"predicted": guess, "guess": guess, "status": UNCHECKED}
            else:
                yield guessed | {"predicted": guess, "confidence": float(confidences[row])}


def gate_branch(recipe: Recipe, name: str | None, detector: str) -> tuple[str, Branch]:
    """The recipe's branch of this name, or else one of the gate's own, with its name."""
    if name is not None and name in recipe.branches:
        return name, recipe.branches[name]
    return GATE_BRANCH, Branch.of_network(Network()).for_detector(detector)


def _features(branch: Branch, crops: Array, poses: Array) -> Matrix:
    def describe(block: slice) -> Array:
        return branch.feature.transform(branch.preprocess.transform(crops[block], poses[block]))

    return Matrix.of(np.concatenate(each(describe, blocks(len(crops), 32))), branch.root)


def as_frame(rows: list[Prediction], columns: tuple[str, ...]) -> "pd.DataFrame":
    import pandas as pd

    types = dict.fromkeys(("face", "x", "y", "width", "height"), "Int64")
    types |= {
        "predicted": "str",
        "confidence": "float",
        "time": "float",
        "guess": "str",
        "score": "float",
    }
    return pd.DataFrame(rows, columns=list(Prediction._fields)).astype(types)[list(columns)]
