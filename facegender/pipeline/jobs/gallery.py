"""Write the gallery."""

from pathlib import Path

import pandas as pd

from facegender.files.packs import read_images
from facegender.files.parquet import read_columns
from facegender.pipeline.job import Job
from facegender.reports.gallery import write_gallery


def run(job: Job) -> None:
    row_of = dict(zip(*read_columns(job.input["faces"], "file", "row").values(), strict=True))
    methods = zip(job.settings["methods"], job.paths("predictions"), strict=True)
    write_gallery(
        Path(job.output["page"]).parent,
        job.settings["name"],
        {(target, method): pd.read_parquet(path) for (target, method), path in methods},
        lambda file: read_images(job.input["crops"], [row_of[file]])[0],
    )
