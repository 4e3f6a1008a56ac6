"""Detect and align the main face in one shard of the images."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from facegender.errors import UnusableImageError
from facegender.faces.align import CROP_SHAPE, POSE, crop_digest
from facegender.faces.decode import Photo
from facegender.faces.detect import Detector, make_detector
from facegender.faces.look import look_of
from facegender.files.packs import read_images, write_images
from facegender.files.parquet import read_columns, read_notes, write_table
from facegender.numerics.arrays import Array
from facegender.numerics.threads import blocks, stream
from facegender.pipeline.runner import Job
from facegender.pipeline.shards import own_shard

MEASURES = ("x", "y", "width", "height", "score", *POSE, "pixels", "look")

Entry = dict[str, Any]


def run(job: Job) -> None:
    weights = Path(job.input["weights"]).read_bytes() if job.input.get("weights") else b""
    detector = make_detector(job.settings["detector"], weights)
    made_by = [detector.kind, hashlib.sha256(weights).hexdigest(), job.settings["code"]]
    earlier = _earlier_faces(job.settings["earlier"], made_by)
    columns = read_columns(job.input["images"])
    part = own_shard(job, len(columns["file"]))
    images = list(
        zip(*(columns[c][part] for c in ("file", "sha256", "problem", "path")), strict=True)
    )
    folder = Path(job.input["images"]).parent

    def process(block: slice) -> tuple[list[Entry], Array]:
        kept = [earlier[sha256]["row"] for _, sha256, *_ in images[block] if sha256 in earlier]
        old_crops = iter(read_images(job.settings["earlier"]["crops"], kept) if kept else ())
        entries: list[Entry] = []
        crops: list[Array] = []
        for file, sha256, problem, path in images[block]:
            entry: Entry = {"problem": problem}
            if sha256 in earlier:
                entry = earlier[sha256]
                crops.append(next(old_crops))
            elif not problem:
                entry, crop = _main_face(detector, folder / os.fsdecode(path))
                crops += crop
            entries.append(entry | {"file": file, "sha256": sha256})
        return entries, np.array(crops, np.uint8)

    table: list[Entry] = []

    def batches() -> Iterator[Array]:
        work = blocks(len(images), 16)
        for entries, crops in job.progress(stream(process, work), len(work), "Finding faces"):
            table.extend(entries)
            yield crops

    write_images(job.output["crops"], CROP_SHAPE, batches())
    names = ("file", "sha256", "problem", *MEASURES)
    write_table(
        job.output["faces"],
        {name: [entry.get(name) for entry in table] for name in names},
        made_by=made_by,
        reused=sum(entry["sha256"] in earlier for entry in table),
    )


def _main_face(detector: Detector, path: Path) -> tuple[Entry, list[Array]]:
    try:
        photo = Photo(path)
        face, crop, pose = next(detector.crops(photo))
    except UnusableImageError as error:
        return {"problem": str(error)}, []
    measures = (*face.box, float(face.score), *pose, crop_digest(crop), look_of(photo, crop))
    return dict(zip(MEASURES, measures, strict=True)), [crop]


def _earlier_faces(paths: dict[str, str], made_by: list[str]) -> dict[str, Entry]:
    """The last run's faces by the digest of their file, if the same detector and code made them.

    They are still there, because the job that replaces them waits for every shard.
    """
    if (
        not all(map(os.path.exists, paths.values()))
        or read_notes(paths["faces"])["made_by"] != made_by
    ):
        return {}
    columns = read_columns(paths["faces"], "sha256", "row", *MEASURES)
    entries = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return {entry["sha256"]: entry for entry in entries if entry["row"] is not None}
