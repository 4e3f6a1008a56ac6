"""The first paper's pictures: mean faces and one face, under none, HG and RHG."""

from functools import partial
from pathlib import Path

import numpy as np

from facegender.files.packs import read_images
from facegender.files.parquet import read_columns
from facegender.files.storage import written
from facegender.numerics.arrays import Array
from facegender.pipeline.found_faces import read_found
from facegender.pipeline.job import Job
from facegender.preprocess.preprocess import Preprocess
from facegender.reports.canvas import pictures, save
from facegender.reports.learned import mean_faces

VARIANTS = {
    "none": Preprocess(96),
    "HG": Preprocess(96, equalise="hg"),
    "RHG": Preprocess(96, equalise="rhg"),
}


def run(job: Job) -> None:
    gender_of = dict(
        zip(*read_columns(job.input["manifest"], "file", "gender").values(), strict=True)
    )
    genders = np.array([gender_of[file] or "" for file in read_found(job.input["faces"], "file")])

    def lit(step: Preprocess, rows: Array) -> Array:
        return step.transform(read_images(job.input["crops"], rows))

    means: dict[str, Array] = {}
    for name, step in VARIANTS.items():
        found = mean_faces(partial(lit, step), genders, np.arange(len(genders)))
        means |= {f"{title}, {name}": mean for title, (mean, _) in found.items()}
    example = {name: lit(step, np.array([0]))[0] for name, step in VARIANTS.items()}
    with written(Path(job.output["figures"])) as folder:
        save(pictures(means, len(means) // len(VARIANTS)), folder, "mean_faces")
        save(pictures(example, 3), folder, "lighting_variants")
