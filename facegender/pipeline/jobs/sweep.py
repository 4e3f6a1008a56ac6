"""Gather a sweep's points into one table, and draw it."""

from pathlib import Path

import numpy as np
import pandas as pd

from facegender.files.parquet import read_arrays
from facegender.files.storage import write_text, written
from facegender.pipeline.job import Job
from facegender.pipeline.predictions import read_left_out, read_predictions
from facegender.reports.canvas import save
from facegender.reports.for_print import write_as_csv, write_as_latex
from facegender.reports.metrics import scores_of
from facegender.reports.study import Trial
from facegender.reports.sweep import in_words, sweep_figure, sweep_summary


def run(job: Job) -> None:
    points = zip(job.settings["points"], job.paths("classifiers"), job.paths("splits"), strict=True)
    table = pd.DataFrame([values | _measured(*paths) for values, *paths in points])
    varied = [name for name in job.settings["points"][0] if name != "target"]
    for name in varied:
        table[name] = _one_type(table[name])
    if "train_size" in table:  # sizes above the whole training set all mean the whole
        table["train_size"] = table.train_images
        table = table.drop_duplicates(["target", *varied], ignore_index=True)
    table["best_on_test"] = table.index.isin(table.groupby("target").balanced_accuracy.idxmax())

    name, path = job.settings["name"], Path(job.output["table"])
    with written(path) as scratch:
        table.to_parquet(scratch)
    write_as_csv(table, path.with_suffix(".csv"))
    titles = {column: in_words(column) for column in ("target", *varied)}
    write_as_latex(table, titles, path.with_suffix(".tex"))
    save(sweep_figure(table, varied, name), path.parent, name)
    notes = "".join(f"{note}\n" for note in job.settings["notes"])
    write_text(
        job.output["summary"],
        f"{sweep_summary(table, varied, name)}{notes}Curves: {job.output['svg']}\n",
    )


def _measured(classifier: str, splits: str) -> dict[str, object]:
    trial = Trial.read(splits, {"point": read_predictions(classifier, splits)})
    tested = trial.tested["point"]
    role, rows, fold = read_arrays(splits, "role", "row", "fold")
    left_out = read_left_out(classifier)
    train_images = round(np.sum((role == "train") & ~np.isin(rows, left_out)) / (fold.max() + 1))
    protocol = trial.protocol + (
        ", less the network's own training images" if len(left_out) else ""
    )
    scores = scores_of(tested, trial.target)
    return {**scores, "train_images": train_images, "protocol": protocol}


def _one_type(values: pd.Series) -> pd.Series:
    """Numbers if all are, even where `--config` delivered them as text; else text."""
    text = values.map(str)
    numbers = pd.to_numeric(text, errors="coerce")
    return numbers if numbers.notna().all() else text
