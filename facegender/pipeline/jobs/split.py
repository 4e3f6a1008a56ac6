"""Give each labelled face its role in each fold."""

import numpy as np

from facegender.errors import InputError
from facegender.files.parquet import read_columns, write_table
from facegender.learning.protocol import Protocol, Sample
from facegender.pipeline.runner import Job
from facegender.raw.losses import refuse_large_loss


def run(job: Job) -> None:
    protocol = Protocol(**job.settings["protocol"])
    manifest = read_columns(job.input["manifest"], "file", "subject", "gender", "split", "problem")
    faces = read_columns(job.input["faces"], "file", "problem", "pixels")
    face_problems = dict(zip(faces["file"], faces["problem"], strict=True))
    labels, problems, labelled = {}, {}, 0
    for file, subject, gender, split, problem in zip(*manifest.values(), strict=True):
        labels[file] = (subject, gender, split)
        if subject or gender:
            labelled += 1
            if reason := problem or face_problems[file]:
                problems[file] = reason
    refuse_large_loss(problems, labelled, job.settings["max_skipped"])

    # In the order of the crops, so that a sample's position is its row in every per-image stage.
    samples = [
        Sample(file, *labels[file], pixels)
        for file, pixels in zip(faces["file"], faces["pixels"], strict=True)
        if pixels
    ]
    try:
        cohort = protocol.cohort(samples)
        splits = protocol.splits(cohort)
    except InputError as error:
        raise InputError(
            f"cannot train {protocol.target} on the usable faces, with copies counted once: {error}"
        ) from None
    members = np.concatenate([np.concatenate([split.train, split.test]) for split in splits])
    sizes = [size for split in splits for size in (len(split.train), len(split.test))]
    rows = cohort.rows[members].tolist()
    write_table(
        job.output["splits"],
        {
            "file": [samples[row].file for row in rows],
            "subject": [samples[row].subject for row in rows],
            "label": [cohort.labels[member] for member in members.tolist()],
            "fold": np.repeat(np.arange(len(sizes)) // 2, sizes),
            "role": np.repeat(["train", "test"] * len(splits), sizes),
            "row": rows,
            "y": cohort.y[members],
            "group": cohort.groups[members],
        },
        classes=sorted(set(cohort.labels)),
        protocol=protocol.describe(cohort, len(splits)),
        given=cohort.given_test is not None,
        left_out=cohort.left_out,
    )
