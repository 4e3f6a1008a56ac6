"""Gather a method's final fits into one model folder."""

import time

import numpy as np
import pandas as pd

from facegender import __version__
from facegender.faces.align import POSE
from facegender.faces.detect import make_detector
from facegender.faces.seen import SeenPhotos
from facegender.features.recogniser import open_recogniser
from facegender.files.digests import digest
from facegender.files.packs import read_arrays_under, read_images
from facegender.files.parquet import read_arrays, read_notes
from facegender.learning.decision import Decision
from facegender.learning.gate import Gate
from facegender.learning.recipe import Json, Recipe
from facegender.learning.target import Target
from facegender.model.face_space import MOST_SAMPLES, FaceSpace
from facegender.model.format import save
from facegender.model.model import Model, gate_branch
from facegender.numerics.arrays import Array
from facegender.pipeline.evidence import read_study
from facegender.pipeline.found_faces import read_found, read_looks
from facegender.pipeline.job import Job
from facegender.pipeline.predictions import read_left_out, read_predictions
from facegender.pipeline.stage_files import read_chosen
from facegender.reports.caveats import caveats
from facegender.reports.groups import groups_table, worst_groups
from facegender.reports.metrics import naming_of, scores_of
from facegender.reports.study import Trial


def run(job: Job) -> None:
    recipe = Recipe.from_json(job.settings["recipe"])
    stages = dict(zip(recipe.learned_steps(), job.paths("stages"), strict=True))
    for name, step in recipe.learned_steps().items():
        step.restore(read_arrays_under(stages[name], "model/"))
    if recipe.networks:
        recogniser = open_recogniser(job.settings["network"])
        for network in recipe.networks:
            network.use(recogniser)
    decision = Decision(**job.settings["decision"])
    decision.restore(read_arrays_under(stages["classifier"], "decision/"))

    notes, members = read_notes(job.input["splits"]), _trained_members(job.input["splits"])
    members = members[~members.row.isin(read_left_out(stages["classifier"]))]
    rows = members.row.to_numpy()
    pixels = np.array(read_found(job.input["faces"], "pixels"))[rows]
    card = {
        "method": job.settings["method"],
        **_measured(job, stages["classifier"]),
        "images": len(rows),
        "people": members.person.nunique() if notes["unit"] != "photo" else None,
        "fingerprint": digest([pixels.tolist(), members.label.tolist()]),
        "fit_seconds": sum(float(read_arrays_under(p, "seconds")[""]) for p in stages.values()),
        "chosen": [
            {"branch": name.rpartition(".")[0] or None, **row}
            for name, path in stages.items()
            for row in read_chosen(path)
        ],
        "settings": job.settings["settings"],
        "version": __version__,
    }
    detector = make_detector(job.settings["detector"], job.content("weights"))
    face_space = None
    if detector.kind == "none":
        sample = np.sort(np.random.default_rng(0).permutation(len(rows))[:MOST_SAMPLES])
        face_space = FaceSpace().fit(read_images(job.input["crops"], rows[sample]))
    (photos,) = read_arrays(job.input["copies"], "photo")
    gate = _gate(job, stages["classifier"])
    uses_network = gate is not None and gate.uses_network
    model = Model(
        Target.named(notes["target"]),
        notes["classes"],
        recipe,
        decision,
        gate,
        gate_branch(recipe, job.settings["gate_branch"], detector.kind) if uses_network else None,
        detector,
        face_space,
        np.unique(pixels.astype("S16")),
        SeenPhotos().fit(read_looks(job.input["faces"])[rows], photos[rows]),
        card,
    )
    card["predict_ms"] = _milliseconds_a_face(model, read_images(job.input["crops"], rows[:64]))
    save(model, job.output["model"])


def _gate(job: Job, classifier: str) -> Gate | None:
    if not (settings := job.settings["gate"]):
        return None
    return Gate(**settings).restore(read_arrays_under(classifier, "gate/"))


def _trained_members(splits: str) -> pd.DataFrame:
    """The rows of the splits that the stored model was fitted on, once each."""
    table = pd.read_parquet(splits, columns=["row", "role", "person", "label"])
    trained = table[table.role == "train"] if read_notes(splits)["given"] else table
    return trained.drop_duplicates("row").sort_values("row")


def _measured(job: Job, classifier: str) -> Json:
    """The score, with all that the report says about it."""
    method, splits = job.settings["method"], job.input["splits"]
    trial = Trial.read(splits, {method: read_predictions(classifier, splits)})
    study = read_study(job, [trial])
    return {
        **scores_of(trial.tested[method], trial.target),
        **naming_of(trial, method),
        "protocol": trial.protocol,
        "caveats": [*caveats(study, trial), *worst_groups(groups_table(study))],
    }


def _milliseconds_a_face(model: Model, crops: Array) -> float:
    poses = np.zeros((len(crops), len(POSE)))
    model.judge(crops[:1], poses[:1])  # imports and caches are not part of the rate
    start = time.perf_counter()
    model.judge(crops, poses)
    return 1000 * (time.perf_counter() - start) / len(crops)
