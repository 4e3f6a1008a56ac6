"""What each part of `classical` earns: accuracy and seconds with it removed.

The relit set is the one that `accuracy.py --only identity` leaves in the same work folder.
"""

import copy
import shutil

import numpy as np
import pandas as pd
import yaml
from harness import ROOT, Bench, header, row

RECIPES = yaml.safe_load((ROOT / "config.yaml").read_text("utf-8"))["recipes"]


def variants(recipe):
    yield "none", recipe
    for name in recipe["branches"]:
        yield f"branch `{name}`", recipe | {"branches": recipe["branches"] | {name: None}}
    if "face_right" in str(recipe):
        unturned = copy.deepcopy(recipe)
        for branch in unturned["branches"].values():
            branch["preprocess"]["face_right"] = False
        yield "`face_right`", unturned
    fixed = {"penalty": 0.03, "gamma": 1, "weights": [1] * len(recipe["branches"])}
    yield "tuning (λ 0.03, γ 1, equal weights)", recipe | {"kernel_ridge": fixed}


def measure(bench, target, recipe, config):
    """Accuracy, and the seconds that the run takes from aligned faces."""
    config = config | {"targets": [target], "methods": ["variant"], "recipes": {"variant": recipe}}
    bench.snakemake("splits", **config)
    for stage in ("preprocessed", "features", "models", "predictions"):
        shutil.rmtree(bench.results(config["name"]) / stage, ignore_errors=True)
    seconds = bench.snakemake("predictions", **config).seconds
    table = pd.read_parquet(bench.results(config["name"]) / f"predictions/{target}/variant.parquet")
    return f"{100 * np.mean(table.truth == table.predicted):.2f}", f"{seconds:.0f}"


if __name__ == "__main__":
    bench = Bench(__doc__, ["gender", "identity"])
    five_each = {"train_per_subject": 5, "repeats": 20}
    sets = {
        "gender": {"fairface": bench.data("fairface")},
        "identity": {
            "orl": bench.data("orl") | five_each,
            "relit": {"images": bench.work / "relit", "detector": "none"} | five_each,
        },
    }
    for target in bench.only:
        header("Part removed", *(cell for name in sets[target] for cell in (name, "Seconds")))
        for removed, recipe in variants(RECIPES["classical"][target]):
            runs = (
                measure(bench, target, recipe, config | {"name": name})
                for name, config in sets[target].items()
            )
            row(removed, *(cell for run in runs for cell in run))
