"""What a learned stage keeps of each fit, besides its results."""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from facegender.errors import InputError, first_few
from facegender.files.packs import read_arrays_under, under
from facegender.learning.recipe import Json, step_name
from facegender.numerics.arrays import Array
from facegender.numerics.step import Step
from facegender.pipeline.fits import FINAL
from facegender.registry import step_class


def kept_of(fit: str, is_final: bool, asked: Step, fitted: Step) -> dict[str, Array]:
    """Its arrays, and its settings with those that were `auto` as they were chosen."""
    options = fitted.get_params() | fitted.chosen()
    automatic = [name for name, value in asked.get_params().items() if value == "auto"]
    about = {"step": step_name(fitted), "options": options, "auto": automatic}
    arrays = {f"about/{fit}": np.array(json.dumps(about))}
    if is_final:
        return arrays | under("model/", fitted.state()) | {"final_fit": np.array(fit)}
    is_bulky = getattr(fitted, "uses_kernel", False)  # it holds the training rows
    return arrays if is_bulky else arrays | under(f"models/{fit}/", fitted.state())


def read_chosen(path: str | Path) -> list[Json]:
    """A row for each value that `auto` chose in each fit."""
    fits = {fit: json.loads(str(text)) for fit, text in read_arrays_under(path, "about/").items()}
    final = _final_fit(path)
    return [
        {"step": about["step"], "option": name, "value": about["options"][name]}
        | {"fold": None if fit == FINAL else int(fit.removeprefix("fold")), "stored": fit == final}
        for fit, about in fits.items()
        for name in about["auto"]
        if about["options"][name] != [1.0]  # the weight of a lone branch is no choice
    ]


def load_stage(path: str | Path, fold: int | None = None) -> Any:
    """The fitted step of one fold, or of the stored model, from a file under `models/stages`."""
    try:
        fits = read_arrays_under(path, "about/")
    except (OSError, ValueError, TypeError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is not the file of a learned stage ({error})") from None
    final = _final_fit(path)
    fit = final if fold is None else f"fold{fold}"
    state = read_arrays_under(path, "model/" if fit == final else f"models/{fit}/")
    if not state:
        raise InputError(
            f"{path} has no model for {fit}. Its fits are {first_few(fits)}, and a kernel machine "
            "keeps only that of the stored model"
        )
    about = json.loads(str(fits[fit]))
    return step_class(about["step"])(**about["options"]).restore(state)


def _final_fit(path: str | Path) -> str:
    return str(read_arrays_under(path, "final_fit").get("", FINAL))
