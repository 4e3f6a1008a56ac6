"""What a general vision model adds to the lessons: its view of each face, and doubts about labels.

A small network learns every label by heart, even a guess about a baby's face. Labels that are
blended with an opinion formed without them teach it less of that noise.
"""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from facegender.classifiers.kernel_ridge import KernelRidge
from facegender.network.calibration import calibrated_sharpness
from facegender.network.lessons import Imitation, Labelling, half_whitened
from facegender.numerics.arrays import Array
from facegender.numerics.matrix import Matrix
from facegender.projections.pca import Pca

COMPONENTS, WEIGHT = 128, 2.0
MOST_FITTED = 8000  # faces, for the components
OPINION_SHARE = 0.65


def imitation_of(features: Array, train: Array) -> Imitation:
    fitted = Pca(COMPONENTS).fit(Matrix.of(features).take(train[:: len(train) // MOST_FITTED + 1]))
    return Imitation(half_whitened(fitted.transform(features), train), WEIGHT)


def softened(
    labelling: Labelling, features: Array, embeddings: Array, rows: Array, folds: Array
) -> Labelling:
    """With the labels of `rows` moved towards what the two teachers make of their faces.

    `folds` has a number for each of them. The opinion on a fold is learned from the others.
    """
    y, branches = labelling.y[rows], [Matrix.of(each).take(rows) for each in (features, embeddings)]
    scores = np.full((len(rows), len(labelling.classes)), -1.0)
    for fold in np.unique(folds):
        inside, outside = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        ridge = KernelRidge(weights=[0.8, 0.2], gamma=0.5, penalty=0.1)
        ridge.fit([branch.take(outside) for branch in branches], y[outside])
        scores[np.ix_(inside, ridge.classes_)] = ridge.scores([b.take(inside) for b in branches])
    opinions = softmax(calibrated_sharpness(scores, y) * scores, axis=1)
    targets = labelling.targets.copy()
    targets[rows] += OPINION_SHARE * (opinions - targets[rows])
    return replace(labelling, targets=targets)
