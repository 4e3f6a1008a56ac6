"""Train the network on the training part of the images."""

import sys
from pathlib import Path

import numpy as np
import torch

from facegender.errors import InputError
from facegender.files.parquet import read_columns, read_features
from facegender.files.storage import written
from facegender.learning.held_back import opinion_folds, train_and_held_back
from facegender.learning.people import people_of
from facegender.learning.samples import samples_of
from facegender.learning.target import GENDER, Target
from facegender.network.lessons import Imitation, Labelling, Lessons, half_whitened
from facegender.network.second_teacher import imitation_of, softened
from facegender.network.training import Trainer
from facegender.pipeline.job import Job

TEACHER_WEIGHT = 6.0


def run(job: Job) -> None:
    torch.set_num_threads(job.threads)
    lessons = _lessons(job)
    epochs, seed = job.settings["epochs"], job.settings["seed"]
    folder = Path(job.output["weights"]).parent
    # The run keeps no record of it, so its name says what it is good for.
    checkpoint = folder / f"checkpoint-{lessons.digest()}-{epochs}-{seed}.pt"
    trainer = Trainer(lessons, epochs, seed)
    trainer.run(checkpoint, lambda line: print(line, file=sys.stderr, flush=True))
    result = {
        "weights": trainer.best,
        "history": trainer.history,
        "heads": lessons.head_sizes,
        "train": lessons.train.tolist(),
        "held_back": lessons.held_back.tolist(),
        "answers": {each.column: each.y[lessons.held_back].tolist() for each in lessons.labellings},
    }
    with written(job.output["weights"]) as scratch:
        torch.save(result, scratch)
    checkpoint.unlink()


def _lessons(job: Job) -> Lessons:
    manifest = read_columns(job.input["manifest"])
    photos = list(zip(*read_columns(job.input["copies"], "file", "photo").values(), strict=True))
    samples = samples_of(manifest, GENDER, photos)
    roles = train_and_held_back(samples, job.settings["held_back"], job.settings["seed"])
    labellings = []
    for column, weight in job.settings["labels"].items():
        if weight:
            labels = [sample.label for sample in samples_of(manifest, Target.named(column), photos)]
            if len({labels[row] for row in roles.train} - {None}) < 2:
                raise InputError(
                    f"training.labels: the training images do not have two values of {column!r}. "
                    f"To train without it, set `training: {{labels: {{{column}: 0}}}}`"
                )
            labellings.append(Labelling.of(column, labels, weight))
    embeddings = half_whitened(read_features(job.paths("embeddings")), roles.train)
    imitations = [Imitation(embeddings, TEACHER_WEIGHT)]
    if job.settings["second_teacher"]:
        features, people = read_features(job.paths("second_teacher")), people_of(samples).numbers
        imitations.append(imitation_of(features, roles.train))
        labellings = [
            softened(each, features, embeddings, *opinion_folds(each, roles.train, people))
            for each in labellings
        ]
    crops = np.load(job.input["crops"], mmap_mode="r")
    return Lessons(crops, imitations, labellings, roles.train, roles.test)
