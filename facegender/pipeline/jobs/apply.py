"""Test a stored model on the faces, and write the files that `split` and a classifier would."""

import numpy as np

from facegender.errors import InputError
from facegender.files.packs import read_images, under, write_arrays
from facegender.learning.folds import Split
from facegender.learning.outcomes import outcomes
from facegender.learning.protocol import Protocol
from facegender.model.model import Model
from facegender.numerics.arrays import Array
from facegender.numerics.threads import blocks, stream
from facegender.pipeline.found_faces import read_found, read_looks, read_poses
from facegender.pipeline.runner import Job
from facegender.pipeline.splits_file import usable_samples, write_splits


def run(job: Job) -> None:
    model: Model = job.settings["model"]
    samples = usable_samples(job, model.target)
    cohort = Protocol(model.target).test_cohort(samples, model.classes)
    rows, poses = cohort.rows, read_poses(job.input["faces"])
    if not len(rows):
        raise InputError("no labelled image has a usable face")

    def score(block: slice) -> Array:
        return model.scores(read_images(job.input["crops"], rows[block]), poses[rows[block]])

    work = blocks(len(rows), 128)
    scores = np.concatenate(list(job.progress(stream(score, work), len(work), "Evaluating")))
    answers = outcomes(model.decision, scores, cohort.y)
    write_arrays(job.output["classifier"], [under("fold0/", answers)])

    protocol, caveats = f"other data than the model's own ({model.card['settings']['images']})", []
    if seen := _were_trained_on(model, job.input["faces"])[rows].sum():
        protocol = "images that include the model's training data (leaking)"
        caveats.append(
            f"{seen:,} of these images were in the model's training data, or are copies of images "
            "that were, which inflates every figure."
        )
    everything = Split(rows[:0], np.arange(len(rows)))
    notes = {"target": model.target.name, "protocol": protocol, "caveats": caveats}
    write_splits(job.output["splits"], samples, cohort, [everything], **notes)


def _were_trained_on(model: Model, faces: str) -> Array:
    identical = np.isin(np.array(read_found(faces, "pixels"), "S16"), model.trained_on)
    return identical | model.seen.contains(read_looks(faces)) if model.seen else identical
