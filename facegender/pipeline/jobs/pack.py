"""Join the shards' faces into one table, and their new crops and the reused ones into one file."""

from collections.abc import Iterator
from itertools import count, groupby
from pathlib import Path
from typing import Any

import pyarrow as pa

from facegender.errors import InputError
from facegender.faces.align import CROP_SHAPE
from facegender.files.packs import read_images, write_images
from facegender.files.parquet import read_columns, read_notes, write_table
from facegender.files.storage import written
from facegender.numerics.arrays import Array
from facegender.numerics.threads import blocks
from facegender.pipeline.found_faces import earlier_faces
from facegender.pipeline.job import Job


def run(job: Job) -> None:
    made_by = read_notes(job.paths("faces")[0])["made_by"]
    parts = [read_columns(path) for path in job.paths("faces")]
    columns = {name: [value for part in parts for value in part[name]] for name in parts[0]}
    reused, rows = columns.pop("is_reused").count(True), count()
    columns["row"] = [None if problem else next(rows) for problem in columns["problem"]]
    with written(job.output["faces"]) as faces, written(job.output["crops"]) as crops:
        write_table(faces, columns, made_by=made_by, reused=reused)
        write_images(crops, CROP_SHAPE, _batches(_places(job, parts, made_by)))
        for old in ("faces", "crops"):  # a crash must not leave a table beside other crops
            Path(job.output[old]).unlink(missing_ok=True)


def _places(
    job: Job, parts: list[dict[str, list[Any]]], made_by: list[str]
) -> Iterator[tuple[str, int]]:
    """The file and the row that each crop is copied from."""
    packed = job.output["crops"]
    digests = pa.chunked_array([part["sha256"] for part in parts], pa.string())
    earlier = earlier_faces(Path(packed).parent, made_by, digests, "row")
    for part, new_crops in zip(parts, job.paths("crops"), strict=True):
        new_rows = count()
        faces = zip(part["sha256"], part["problem"], part["is_reused"], strict=True)
        for sha256, problem, is_reused in faces:
            if is_reused and sha256 not in earlier:
                for path in job.paths("faces"):
                    Path(path).unlink()  # so that the next run makes the shards again
                raise InputError(f"{packed} was removed during an unfinished run; run again")
            if not problem:
                yield (packed, earlier[sha256]["row"]) if is_reused else (new_crops, next(new_rows))


def _batches(places: Iterator[tuple[str, int]]) -> Iterator[Array]:
    for path, together in groupby(places, lambda place: place[0]):
        rows = [row for _, row in together]
        for block in blocks(len(rows), 64):
            yield read_images(path, rows[block])
