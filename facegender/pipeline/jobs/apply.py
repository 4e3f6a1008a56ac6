"""Test a stored model on the faces, and write the files that `split` and a classifier would."""

import numpy as np

from facegender.errors import InputError, first_few
from facegender.files.packs import read_images, under, write_arrays
from facegender.learning.folds import Split
from facegender.learning.outcomes import outcomes
from facegender.learning.protocol import Protocol
from facegender.model.model import NOT_A_CROP, Model
from facegender.network.records import trained_on
from facegender.numerics.arrays import Array
from facegender.pipeline.found_faces import read_found, read_looks, read_poses
from facegender.pipeline.job import Job
from facegender.pipeline.splits_file import usable_samples, write_splits

PRETRAINED_ON = "the network was trained on this photo, or on a copy of it"


def run(job: Job) -> None:
    model: Model = job.settings["model"]
    samples, faces = usable_samples(job, model.target), job.input["faces"]
    labelled = np.flatnonzero([sample.label is not None for sample in samples])
    if not len(labelled):
        raise InputError("no labelled image has a usable face")
    scores, is_named, is_crop = _judged(job, model, labelled)

    pretrained_on = labelled[_were_pretrained_on(model, faces)[labelled]]
    unfit = dict.fromkeys(labelled[~is_crop].tolist(), NOT_A_CROP)
    unfit |= dict.fromkeys(pretrained_on.tolist(), PRETRAINED_ON)
    cohort = Protocol(model.target).test_cohort(samples, model.classes, unfit)
    if not len(cohort.rows):
        raise InputError(f"no image can be tested: {next(iter(cohort.left_out.values()))}")

    is_member = np.isin(labelled, cohort.rows)
    answers = outcomes(model.decision, scores[is_member], cohort.y)
    if model.target.has_strangers:
        is_stranger = ~is_member & ~np.isin(labelled, list(unfit))
        answers |= {"named": is_named[is_member], "strangers": is_named[is_stranger]}
    gate = under("gate/", model.gate.state() if model.gate else {})
    write_arrays(
        job.output["classifier"], [{"left_out": labelled[:0]}, gate, under("fold0/", answers)]
    )

    protocol, caveats = f"other data than the model's own ({model.card['settings']['images']})", []
    if len(pretrained_on):
        caveats.append(
            f"The network was trained on {len(pretrained_on):,} of these images, or on copies of "
            "them, so they are left out."
        )
    if len(seen := cohort.rows[_were_trained_on(model, faces)[cohort.rows]]):
        protocol = "images that include the model's training data (leaking)"
        caveats.append(
            f"The model was trained on {len(seen):,} of these images, or on copies of them, which "
            f"inflates every figure: {first_few((samples[row].file for row in seen), 20)}."
        )
    everything = Split(cohort.rows[:0], np.arange(len(cohort.rows)))
    notes = {"target": model.target.name, "protocol": protocol, "caveats": caveats}
    write_splits(job.output["splits"], samples, cohort, [everything], **notes)


def _judged(job: Job, model: Model, rows: Array) -> list[Array]:
    """The scores of each face, whether it is given a name, and whether it is taken for a crop."""
    poses = read_poses(job.input["faces"])

    def judge(block: slice) -> tuple[Array, Array, Array]:
        crops = read_images(job.input["crops"], rows[block])
        scores, _, is_named = model.judge(crops, poses[rows[block]])
        return scores, is_named, model.are_crops(crops)

    parts = job.in_blocks(judge, len(rows), 128, "Evaluating")
    return [np.concatenate(column) for column in zip(*parts, strict=True)]


def _were_pretrained_on(model: Model, faces: str) -> Array:
    looks, networks = read_looks(faces), model.recipe.networks
    record = trained_on(networks[0].recogniser) if networks else None
    return record.contains(looks) if record else np.zeros(len(looks), bool)


def _were_trained_on(model: Model, faces: str) -> Array:
    identical = np.isin(np.array(read_found(faces, "pixels"), "S16"), model.trained_on)
    return identical | model.seen.contains(read_looks(faces)) if model.seen else identical
