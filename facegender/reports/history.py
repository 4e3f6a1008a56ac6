"""The scores and settings of every finished run, to compare a change with what came before."""

import json
from pathlib import Path

import pandas as pd

from facegender.files.storage import written
from facegender.learning.recipe import Json


def add_to_history(path: Path, metrics: pd.DataFrame, cards: list[Json]) -> None:
    """`cards` has a model's for each row of `metrics`."""
    earlier = [pd.read_parquet(path)] if path.exists() else []
    about = {
        "run": earlier[0].run.max() + 1 if earlier else 1,
        "finished": pd.Timestamp.now("UTC").floor("s"),
        "data": [card["fingerprint"] for card in cards],
        "settings": [json.dumps(card["settings"] | (card["gate"] or {})) for card in cards],
        "recipe": [json.dumps(card["recipe"]) for card in cards],
    }
    with written(path) as scratch:
        pd.concat([*earlier, metrics.assign(**about)], ignore_index=True).to_parquet(scratch)
