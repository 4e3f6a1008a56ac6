"""Reading the table of the faces stage."""

from typing import Any

import numpy as np
import pyarrow as pa

from facegender.faces.align import POSE
from facegender.faces.look import as_rows
from facegender.files.parquet import read_columns, read_table
from facegender.numerics.arrays import Array
from facegender.raw.manifest import Manifest


def found_table(faces: str, *names: str) -> pa.Table:
    """Columns of `faces.parquet`, with a row for each crop."""
    table = read_table(faces, "row", *names)
    return table.filter(table["row"].is_valid()).select(names)


def read_found(faces: str, name: str) -> list[Any]:
    return list(found_table(faces, name)[name].to_pylist())


def read_poses(faces: str) -> Array:
    return np.column_stack([column.to_numpy() for column in found_table(faces, *POSE).columns])


def read_looks(faces: str) -> Array:
    return as_rows(read_found(faces, "look"))


def read_manifest(manifest: str, faces: str) -> Manifest:
    """The manifest, where an image that has no crop has that as its `problem`."""
    columns = read_columns(manifest)
    problem_of = dict(zip(*read_columns(faces, "file", "problem").values(), strict=True))
    pairs = zip(columns["file"], columns["problem"], strict=True)
    return columns | {"problem": [problem or problem_of[file] for file, problem in pairs]}
