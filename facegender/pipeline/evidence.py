"""Gathering the stages' files into a study."""

import pandas as pd

from facegender.pipeline.found_faces import read_manifest
from facegender.pipeline.job import Job
from facegender.reports.study import Study, Trial


def read_study(job: Job, trials: list[Trial]) -> Study:
    images = pd.DataFrame(read_manifest(job.input["manifest"], job.input["faces"]), dtype=str)
    photos = pd.read_parquet(job.input["copies"]).set_index("file").photo
    return Study(images.set_index("file"), photos, trials)
