"""What a general vision model adds to the lessons: its view of each face, and doubts about labels.

A small network learns every label by heart, even a guess about a baby's face. Labels that are
blended with an opinion formed without them teach it less of that noise.
"""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from facegender.classifiers.kernel_ridge import KernelRidge
from facegender.errors import InputError
from facegender.learning.folds import most_folds, stratified_folds
from facegender.network.calibration import calibrated_sharpness
from facegender.network.lessons import UNLABELLED, Imitation, Labelling, half_whitened
from facegender.numerics.arrays import Array
from facegender.numerics.matrix import Matrix
from facegender.projections.pca import Pca

COMPONENTS, WEIGHT = 128, 2.0
MOST_FITTED = 8000  # faces, for the components
FOLDS = 5
OPINION_SHARE = 0.65


def imitation_of(features: Array, train: Array) -> Imitation:
    fitted = Pca(COMPONENTS).fit(Matrix.of(features).take(train[:: len(train) // MOST_FITTED + 1]))
    return Imitation(half_whitened(fitted.transform(features), train), WEIGHT)


def softened(
    labelling: Labelling, features: Array, embeddings: Array, train: Array, people: Array
) -> Labelling:
    """With each training label moved towards what the two teachers make of its face."""
    rows = train[labelling.y[train] != UNLABELLED]
    y, branches = labelling.y[rows], [Matrix.of(each).take(rows) for each in (features, embeddings)]
    if most_folds(y, people[rows]) < FOLDS:
        raise InputError(
            f"training.second_teacher needs {FOLDS} people with each of two values of "
            f"{labelling.column!r}"
        )
    folds = stratified_folds(y, people[rows], FOLDS, np.random.default_rng(0))
    scores = np.full((len(rows), len(labelling.classes)), -1.0)
    for fold in range(FOLDS):
        inside, outside = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        ridge = KernelRidge(weights=[0.8, 0.2], gamma=0.5, penalty=0.1)
        ridge.fit([branch.take(outside) for branch in branches], y[outside])
        scores[np.ix_(inside, ridge.classes_)] = ridge.scores([b.take(inside) for b in branches])
    opinions, targets = (
        softmax(calibrated_sharpness(scores, y) * scores, 1),
        labelling.targets.copy(),
    )
    targets[rows] += OPINION_SHARE * (opinions - targets[rows])
    return replace(labelling, targets=targets)
