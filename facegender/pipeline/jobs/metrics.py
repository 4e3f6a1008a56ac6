"""Analyse the predictions."""

import json
from pathlib import Path

import pandas as pd

from facegender.files.parquet import read_notes
from facegender.learning.recipe import Json
from facegender.pipeline.evidence import read_study
from facegender.pipeline.job import Job
from facegender.reports.analysis import write_analysis
from facegender.reports.history import add_to_history
from facegender.reports.study import Remarks, Trial


def run(job: Job) -> None:
    methods = [(target, method) for target, method in job.settings["methods"]]
    answers: dict[str, dict[str, tuple[pd.DataFrame, Remarks]]] = {t: {} for t, _ in methods}
    for (target, method), path in zip(methods, job.paths("predictions"), strict=True):
        answers[target][method] = pd.read_parquet(path), Remarks(**read_notes(path))
    trials = list(map(Trial.read, job.paths("splits"), answers.values()))
    models = dict(zip(methods, map(_described, job.paths("models")), strict=False))  # if stored
    folder = Path(job.output["metrics"]).parent
    metrics = write_analysis(read_study(job, trials), models, job.settings["notes"], folder)
    if job.settings.get("keeps_history", True):
        add_to_history(job.folder / "history.parquet", metrics, list(models.values()))


def _described(model: str) -> Json:
    """Its card, with its recipe and its size."""
    description = json.loads(Path(model, "model.json").read_bytes())
    size = sum(file.stat().st_size for file in Path(model).iterdir()) / 1e6
    more = {"recipe": description["recipe"], "gate": description.get("gate"), "model_mb": size}
    return dict(description["card"]) | more
