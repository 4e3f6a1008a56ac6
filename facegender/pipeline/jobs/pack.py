"""Join the shards' faces into one table and one file of crops."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

import numpy as np

from facegender.faces.align import CROP_SHAPE
from facegender.files.packs import read_images, write_images
from facegender.files.parquet import read_columns, read_notes, write_table
from facegender.numerics.arrays import Array
from facegender.numerics.threads import blocks
from facegender.pipeline.job import Job


def run(job: Job) -> None:
    def batches() -> Iterator[Array]:
        for path in job.paths("crops"):
            for block in blocks(len(np.load(path, mmap_mode="r")), 64):
                yield read_images(path, block)

    Path(job.output["faces"]).unlink(missing_ok=True)  # its rows would point into other crops
    write_images(job.output["crops"], CROP_SHAPE, batches())
    parts = [read_columns(path) for path in job.paths("faces")]
    columns = {name: [value for part in parts for value in part[name]] for name in parts[0]}
    rows = count()
    columns["row"] = [None if problem else next(rows) for problem in columns["problem"]]
    notes = [read_notes(path) for path in job.paths("faces")]
    reused = sum(note["reused"] for note in notes)
    write_table(job.output["faces"], columns, made_by=notes[0]["made_by"], reused=reused)
