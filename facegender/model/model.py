"""A trained model, applied through the very steps that trained it."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from facegender.errors import UnusableImageError
from facegender.faces.align import Aligned
from facegender.faces.decode import Picture
from facegender.faces.detect import Detector
from facegender.faces.seen import SeenPhotos
from facegender.learning.decision import Decision
from facegender.learning.recipe import Json, Recipe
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
STRANGER = "not a person that the model was trained on"
PHOTOS_A_BATCH = 128

Inputs = Picture | Iterable[Picture]
Answer = tuple[str | None, float | None, str]  # label, confidence and status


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


@dataclass
class Model:
    """It predicts a data set's label from appearance, and knows nothing more about a person."""

    target: Target
    classes: list[str]
    recipe: Recipe
    decision: Decision
    detector: Detector
    face_space: FaceSpace | None
    trained_on: Array  # short digests of the training crops
    seen: SeenPhotos | None  # their looks, which the first release did not record
    card: Json

    def predict(self, inputs: Inputs) -> "pd.DataFrame":
        """Label every face in a path, a folder, an RGB or grey array, or a list of these."""
        return as_frame(
            [row for photo in self.predict_each(named_sources(inputs)) for row in photo]
        )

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
            answers = iter(self._answers(faces) if faces else ())
            return [
                [Prediction(name, status=photo)]
                if isinstance(photo, str)
                else [Prediction(name, n, *f.face.box, *next(answers)) for n, f in enumerate(photo)]
                for name, photo in zip(names, found, strict=True)
            ]

        # Many photos: a batch for each thread. A few, which may be large: a photo for each.
        batches = blocks(len(sources), PHOTOS_A_BATCH)
        for batch in stream(predict, batches, most=None if len(batches) > 4 else 1):
            yield from batch

    def scores(self, crops: Array, poses: Array) -> Array:
        """(n, classes) scores of aligned crops."""

        def branches_of(block: slice) -> list[Array]:
            values = []
            for branch in self.recipe.branches.values():
                images = branch.preprocess.transform(crops[block], poses[block])
                rows = Matrix.of(branch.feature.transform(images), branch.root)
                for projection in branch.projections:
                    rows = Matrix.of(projection.transform(rows))
                values.append(rows[:])
            return values

        parts = each(branches_of, blocks(len(crops), 64))
        return self.recipe.classifier.scores([np.concatenate(b) for b in zip(*parts, strict=True)])

    def _answers(self, faces: list[Aligned]) -> list[Answer]:
        crops = np.stack([face.crop for face in faces])
        scores = self.scores(crops, np.array([face.pose for face in faces]))
        predicted, confidence = self.decision.decide(scores)
        answers: list[Answer] = [
            (self.classes[label], float(p), "ok")
            for label, p in zip(predicted, confidence, strict=True)
        ]
        if self.target.has_strangers:
            for row in np.flatnonzero(self.decision.is_stranger(scores)):
                answers[row] = (UNKNOWN, None, STRANGER)
        if self.face_space:
            for row in np.flatnonzero(~self.face_space.contains(crops)):
                answers[row] = (None, None, NOT_A_CROP)
        return answers


def as_frame(rows: list[Prediction]) -> "pd.DataFrame":
    import pandas as pd

    types = dict.fromkeys(("face", "x", "y", "width", "height"), "Int64")
    types |= {"predicted": "str", "confidence": "float"}
    return pd.DataFrame(rows, columns=list(Prediction._fields)).astype(types)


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
