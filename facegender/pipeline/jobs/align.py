"""Detect and align the main face in one shard of the images."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from facegender.errors import UnusableImageError
from facegender.faces.align import CROP_SHAPE, POSE, crop_digest
from facegender.faces.decode import Photo, read_file
from facegender.faces.detect import make_detector
from facegender.faces.detector import Detector
from facegender.faces.look import look_of
from facegender.files.packs import read_images, write_images
from facegender.files.parquet import read_notes, read_table, write_table
from facegender.numerics.arrays import Array
from facegender.pipeline.job import Job
from facegender.pipeline.shards import own_shard

MEASURES = ("x", "y", "width", "height", "score", *POSE, "pixels", "look")

Entry = dict[str, Any]


def run(job: Job) -> None:
    weights = Path(job.input["weights"]).read_bytes() if job.input.get("weights") else b""
    detector = make_detector(job.settings["detector"], weights)
    made_by = [detector.kind, hashlib.sha256(weights).hexdigest(), job.settings["code"]]
    packed = Path(job.output["crops"]).parent
    index = read_table(job.input["images"], "file", "sha256", "problem", "path")
    index = index[own_shard(job, len(index))]
    earlier = _earlier_faces(packed, made_by, index["sha256"])
    images = list(zip(*index.to_pydict().values(), strict=True))
    folder = Path(job.input["images"]).parent

    def process(block: slice) -> tuple[list[Entry], Array]:
        kept = [earlier[sha256]["row"] for _, sha256, *_ in images[block] if sha256 in earlier]
        old_crops = iter(read_images(packed / "crops.npy", kept) if kept else ())
        entries: list[Entry] = []
        crops: list[Array] = []
        for file, sha256, problem, path in images[block]:
            entry: Entry = {"problem": problem, "sha256": sha256}
            if sha256 in earlier:
                entry = earlier[sha256]
                crops.append(next(old_crops))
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
    names = ("file", "sha256", "problem", *MEASURES)
    write_table(
        job.output["faces"],
        {name: [entry.get(name) for entry in table] for name in names},
        made_by=made_by,
        reused=sum(entry["sha256"] in earlier for entry in table),
    )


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


def _earlier_faces(folder: Path, made_by: list[str], digests: pa.ChunkedArray) -> dict[str, Entry]:
    """The last run's faces by the digest of their file, if the same detector and code made them.

    They are still there, because the job that replaces them waits for every shard.
    """
    faces, crops = folder / "faces.parquet", folder / "crops.npy"
    if not (faces.exists() and crops.exists()) or read_notes(faces)["made_by"] != made_by:
        return {}
    table = read_table(faces, "sha256", "row", *MEASURES)
    entries = table.filter(pc.is_in(table["sha256"], digests.combine_chunks())).to_pylist()
    return {entry["sha256"]: entry for entry in entries if entry["row"] is not None}
