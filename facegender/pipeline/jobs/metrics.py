"""Analyse the predictions."""

import json
from pathlib import Path

import pandas as pd

from facegender.files.parquet import read_notes
from facegender.pipeline.runner import Job
from facegender.reports.analysis import write_analysis
from facegender.reports.study import Result, Study


def run(job: Job) -> None:
    manifest = pd.read_parquet(job.input["manifest"])
    faces = pd.read_parquet(job.input["faces"]).set_index("file").reindex(manifest.file)
    manifest["problem"] = manifest.problem.fillna(pd.Series(faces.problem.to_numpy()))
    manifest["_pixels"] = faces.pixels.to_numpy()
    splits = {Path(path).stem: read_notes(path) for path in job.paths("splits")}
    results = []
    for (target, method), predictions, model in zip(
        job.settings["methods"],
        job.paths("predictions"),
        map(Path, job.paths("models")),
        strict=True,
    ):
        card = json.loads((model / "model.json").read_bytes())["card"]
        results.append(
            Result(target, method, pd.read_parquet(predictions), model, card, card["protocol"])
        )
    left_out = {target: notes["left_out"] for target, notes in splits.items()}
    study = Study(manifest, left_out, results, job.settings["notes"])
    write_analysis(study, Path(job.output["metrics"]).parent)
