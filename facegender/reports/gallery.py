"""The page with photos, kept apart so that the report can be shared without them."""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from facegender.numerics.arrays import Array
from facegender.reports.pages import PRIVATE, data_uri, figures_in, render
from facegender.reports.suspects import surest_mistakes

SAMPLE = 32
MISTAKES = 16


def write_gallery(
    folder: Path,
    name: str,
    predictions: dict[tuple[str, str], pd.DataFrame],
    crop_of: Callable[[str], Array],
) -> None:
    def photo(file: str) -> str:
        _, jpeg = cv2.imencode(".jpg", cv2.cvtColor(crop_of(file), cv2.COLOR_RGB2BGR))
        return data_uri("image/jpeg", jpeg.tobytes())

    files = next(iter(predictions.values())).file.unique()
    render(
        "gallery.html",
        folder / "gallery.html",
        name=name,
        photo=photo,
        sample=np.random.default_rng(0).permutation(np.asarray(files))[:SAMPLE].tolist(),
        mistakes={
            key: surest_mistakes(table, MISTAKES).to_dict("records")
            for key, table in predictions.items()
        },
        learned={
            t: figures_in(folder / "figures" / t / "learned" / PRIVATE) for t, _ in predictions
        },
    )
