"""Gender and identity classifiers from labelled face photos.

Names are imported on first use, so that a job or a command loads only what it needs.
"""

from importlib import import_module
from typing import Any

from facegender.registry import STEPS

__version__ = "0.2.0"

PUBLIC = {path.partition(":")[2]: path.partition(":")[0] for path in STEPS.values()} | {
    "load": "facegender.model.format",
    "load_stage": "facegender.pipeline.stage_files",
    "lbp_histograms": "facegender.features.lbp",
    "Aligner": "facegender.faces.aligner",
    "InputError": "facegender.errors",
}


def __getattr__(name: str) -> Any:
    if name not in PUBLIC:
        raise AttributeError(f"module 'facegender' has no attribute {name!r}")
    return getattr(import_module(PUBLIC[name]), name)


def __dir__() -> list[str]:
    return [*PUBLIC, "__version__"]
