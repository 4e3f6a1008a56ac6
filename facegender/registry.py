"""The steps that a recipe may name. A new step is one module and one line here."""

from importlib import import_module
from typing import Any

FEATURES = {
    "pixels": "facegender.features.pixels:Pixels",
    "lbp": "facegender.features.lbp:Lbp",
    "hog": "facegender.features.hog:Hog",
    "gabor": "facegender.features.gabor:Gabor",
    "chroma": "facegender.features.gabor:Chroma",
    "embedding": "facegender.features.embedding:Embedding",
    "network": "facegender.features.network:Network",
}
PROJECTIONS = {  # a branch applies them in this order
    "pca": "facegender.projections.pca:Pca",
    "lda": "facegender.projections.lda:Lda",
    "olda": "facegender.projections.olda:Olda",
}
CLASSIFIERS = {
    "nearest": "facegender.classifiers.nearest:NearestSample",
    "ridge": "facegender.classifiers.ridge:SimplexRidge",
    "svm": "facegender.classifiers.svm:Svm",
    "kernel_ridge": "facegender.classifiers.kernel_ridge:KernelRidge",
}
STEPS = (
    {"preprocess": "facegender.preprocess.preprocess:Preprocess"}
    | FEATURES
    | PROJECTIONS
    | CLASSIFIERS
)


def step_class(name: str) -> Any:
    """Import a step only when it is wanted."""
    module, _, attribute = STEPS[name].partition(":")
    return getattr(import_module(module), attribute)
