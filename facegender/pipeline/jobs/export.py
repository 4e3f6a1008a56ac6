"""Gather a method's final fits into one model folder."""

import time
from pathlib import Path

import numpy as np

from facegender import __version__
from facegender.faces.align import POSE
from facegender.faces.detect import make_detector
from facegender.files.digests import digest
from facegender.files.packs import read_arrays_under, read_images
from facegender.files.parquet import read_arrays, read_columns, read_notes
from facegender.learning.decision import Decision
from facegender.learning.outcomes import accuracies
from facegender.learning.recipe import Recipe
from facegender.model.face_space import MOST_SAMPLES, FaceSpace
from facegender.model.format import save
from facegender.model.model import Model
from facegender.numerics.arrays import Array
from facegender.pipeline.predictions import read_predictions
from facegender.pipeline.runner import Job


def run(job: Job) -> None:
    recipe = Recipe.from_json(job.settings["recipe"])
    stages = dict(zip(recipe.learned_steps(), job.paths("stages"), strict=True))
    for name, step in recipe.learned_steps().items():
        step.restore(read_arrays_under(stages[name], "model/"))
    decision = Decision(**job.settings["decision"])
    decision.restore(read_arrays_under(stages["classifier"], "decision/"))

    notes = read_notes(job.input["splits"])
    rows, role, subjects, labels = read_arrays(
        job.input["splits"], "row", "role", "subject", "label"
    )
    used = np.flatnonzero((role == "train") | (not notes["given"]))
    used = used[np.unique(rows[used], return_index=True)[1]]
    rows, subjects = rows[used], subjects[used]
    pixels = np.array([p for p in read_columns(job.input["faces"], "pixels")["pixels"] if p])[rows]

    weights = Path(job.input["weights"]).read_bytes() if job.input.get("weights") else b""
    detector = make_detector(job.settings["detector"], weights)
    predictions = read_predictions(stages["classifier"], job.input["splits"])
    card = {
        "method": job.settings["method"],
        **accuracies(predictions["truth"], predictions["predicted"]),
        "protocol": notes["protocol"],
        "images": len(rows),
        "people": len(set(subjects) - {None}) or None,
        "fingerprint": digest([pixels.tolist(), labels[used].tolist()]),
        "fit_seconds": sum(float(read_arrays_under(p, "seconds")[""]) for p in stages.values()),
        "settings": job.settings["settings"],
        "version": __version__,
    }
    face_space = None
    if detector.kind == "none":
        sample = np.sort(np.random.default_rng(0).permutation(len(rows))[:MOST_SAMPLES])
        face_space = FaceSpace().fit(read_images(job.input["crops"], rows[sample]))
    trained_on = np.unique(pixels.astype("S16"))
    model = Model(
        job.settings["target"],
        notes["classes"],
        recipe,
        decision,
        detector,
        face_space,
        trained_on,
        card,
    )
    card["predict_ms"] = _milliseconds_a_face(model, read_images(job.input["crops"], rows[:64]))
    save(model, job.output["model"])


def _milliseconds_a_face(model: Model, crops: Array) -> float:
    poses = np.zeros((len(crops), len(POSE)))
    model.scores(crops[:1], poses[:1])  # imports and caches are not part of the rate
    start = time.perf_counter()
    model.scores(crops, poses)
    return 1000 * (time.perf_counter() - start) / len(crops)
