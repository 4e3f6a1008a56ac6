"""Analyse the predictions."""

import json
from pathlib import Path

import pandas as pd

from facegender.files.parquet import read_notes
from facegender.pipeline.evidence import read_study
from facegender.pipeline.runner import Job
from facegender.reports.analysis import write_analysis
from facegender.reports.study import Remarks, Trial


def run(job: Job) -> None:
    methods = [(target, method) for target, method in job.settings["methods"]]
    answers: dict[str, dict[str, tuple[pd.DataFrame, Remarks]]] = {
        target: {} for target, _ in methods
    }
    for (target, method), path in zip(methods, job.paths("predictions"), strict=True):
        answers[target][method] = pd.read_parquet(path), Remarks(**read_notes(path))
    trials = list(map(Trial.read, job.paths("splits"), answers.values()))
    costs = dict(zip(methods, map(_costs, job.paths("models")), strict=False))  # none if not stored
    folder = Path(job.output["metrics"]).parent
    write_analysis(read_study(job, trials), costs, job.settings["notes"], folder)


def _costs(model: str) -> dict[str, float]:
    card = json.loads(Path(model, "model.json").read_bytes())["card"]
    size = sum(file.stat().st_size for file in Path(model).iterdir()) / 1e6
    return {name: card[name] for name in ("fit_seconds", "predict_ms")} | {"model_mb": size}
