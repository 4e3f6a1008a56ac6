"""Detect and align the main face in one shard of the images. It writes only the new crops."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from facegender.errors import UnusableImageError
from facegender.faces.align import CROP_SHAPE, POSE, crop_digest
from facegender.faces.decode import Photo, read_file
from facegender.faces.detect import make_detector
from facegender.faces.detector import Detector
from facegender.faces.look import look_of
from facegender.files.packs import write_images
from facegender.files.parquet import read_table, write_table
from facegender.numerics.arrays import Array
from facegender.pipeline.found_faces import earlier_faces
from facegender.pipeline.job import Job
from facegender.pipeline.shards import own_shard

MEASURES = ("x", "y", "width", "height", "score", *POSE, "pixels", "look")

Entry = dict[str, Any]


def run(job: Job) -> None:
    detector = job.settings["detector"]  # its kind, or in `evaluate` a model's own
    if isinstance(detector, str):
        detector = make_detector(detector, job.content("weights"))
    made_by = [detector.kind, hashlib.sha256(detector.weights).hexdigest(), job.settings["code"]]
    index = read_table(job.input["images"], "file", "sha256", "problem", "path")
    index = index[own_shard(job, len(index))]
    earlier = earlier_faces(Path(job.output["crops"]).parent, made_by, index["sha256"], *MEASURES)
    images = list(zip(*index.to_pydict().values(), strict=True))
    folder = Path(job.input["images"]).parent

    def process(block: slice) -> tuple[list[Entry], Array]:
        entries: list[Entry] = []
        crops: list[Array] = []
        for file, sha256, problem, path in images[block]:
            entry: Entry = {"problem": problem, "sha256": sha256}
            if sha256 in earlier:
                entry = earlier[sha256] | {"is_reused": True}
            elif not problem:
                entry, crop = _main_face(detector, folder / os.fsdecode(path))
                crops += crop
            entries.append(entry | {"file": file})
        return entries, np.array(crops, np.uint8)

    table: list[Entry] = []

    def batches() -> Iterator[Array]:
        for entries, crops in job.in_blocks(process, len(images), 16, "Finding faces"):
            table.extend(entries)
            yield crops

    write_images(job.output["crops"], CROP_SHAPE, batches())
    names = ("file", "sha256", "problem", *MEASURES, "is_reused")
    columns = {name: [entry.get(name) for entry in table] for name in names}
    write_table(job.output["faces"], columns, made_by=made_by)


def _main_face(detector: Detector, path: Path) -> tuple[Entry, list[Array]]:
    """Its entry has the digest of the bytes that were read, which may be newer than the index."""
    digest = None
    try:
        content = read_file(path)
        digest, photo = hashlib.sha256(content).hexdigest(), Photo(content)
        face, crop, pose = next(detector.crops(photo))
    except UnusableImageError as error:
        return {"problem": str(error), "sha256": digest}, []
    measures = (*face.box, float(face.score), *pose, crop_digest(crop), look_of(photo, crop))
    return dict(zip(MEASURES, measures, strict=True)) | {"sha256": digest}, [crop]
