"""Draw what one target's models learned."""

from pathlib import Path

import numpy as np

from facegender.files.packs import read_images
from facegender.files.parquet import read_arrays
from facegender.learning.target import Target
from facegender.pipeline.job import Job
from facegender.reports.learned import mean_faces, write_learned


def run(job: Job) -> None:
    columns = read_arrays(job.input["splits"], "row", "label", "person")
    once = np.unique(columns[0], return_index=True)[1]
    rows, labels, people = (column[once] for column in columns)
    shown = None if Target.named(job.settings["target"]).has_strangers else labels
    means = mean_faces(lambda some: read_images(job.input["crops"], rows[some]), shown, people)
    write_learned([Path(path) for path in job.paths("models")], means, Path(job.output["figures"]))
