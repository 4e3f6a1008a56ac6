"""Reading the table of the faces stage."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from facegender.faces.align import POSE
from facegender.faces.look import as_rows
from facegender.files.parquet import read_columns, read_notes, read_table
from facegender.numerics.arrays import Array
from facegender.raw.manifest import Manifest


def found_table(faces: str, *names: str) -> pa.Table:
    """Columns of `faces.parquet`, with a row for each crop."""
    table = read_table(faces, *dict.fromkeys(["row", *names]))
    return table.filter(table["row"].is_valid()).select(names)


def read_found(faces: str, name: str) -> list[Any]:
    return list(found_table(faces, name)[name].to_pylist())


def read_poses(faces: str) -> Array:
    return np.column_stack([column.to_numpy() for column in found_table(faces, *POSE).columns])


def read_looks(faces: str) -> Array:
    return as_rows(read_found(faces, "look"))


def earlier_faces(
    folder: Path, made_by: list[str], digests: pa.ChunkedArray, *names: str
) -> dict[str, dict[str, Any]]:
    """The last run's faces by the digest of their file, if the same detector and code made them.

    They are still in `folder`, because the job that replaces them waits for every shard.
    """
    faces, crops = folder / "faces.parquet", folder / "crops.npy"
    if not (faces.exists() and crops.exists()) or read_notes(faces)["made_by"] != made_by:
        return {}
    table = found_table(str(faces), "sha256", *names)
    wanted = table.filter(pc.is_in(table["sha256"], digests.combine_chunks()))
    return {entry["sha256"]: entry for entry in wanted.to_pylist()}


def read_manifest(manifest: str, faces: str) -> Manifest:
    """The manifest, where an image that has no crop has that as its `problem`."""
    columns = read_columns(manifest)
    problem_of = dict(zip(*read_columns(faces, "file", "problem").values(), strict=True))
    pairs = zip(columns["file"], columns["problem"], strict=True)
    return columns | {"problem": [problem or problem_of[file] for file, problem in pairs]}
