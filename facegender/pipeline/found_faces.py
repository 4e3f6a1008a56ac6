"""Reading the table of the faces stage."""

from typing import Any

import numpy as np

from facegender.faces.align import POSE
from facegender.faces.look import as_rows
from facegender.files.parquet import read_columns
from facegender.numerics.arrays import Array
from facegender.raw.manifest import Manifest


def read_found(faces: str, name: str) -> list[Any]:
    """One column of `faces.parquet`, with a value for each row of the crops."""
    columns = read_columns(faces, "row", name)
    pairs = zip(columns["row"], columns[name], strict=True)
    return [value for row, value in pairs if row is not None]


def read_poses(faces: str) -> Array:
    return np.column_stack([read_found(faces, name) for name in POSE])


def read_looks(faces: str) -> Array:
    return as_rows(read_found(faces, "look"))


def read_manifest(manifest: str, faces: str) -> Manifest:
    """The manifest, where an image that has no crop has that as its `problem`."""
    columns = read_columns(manifest)
    problem_of = dict(zip(*read_columns(faces, "file", "problem").values(), strict=True))
    pairs = zip(columns["file"], columns["problem"], strict=True)
    return columns | {"problem": [problem or problem_of[file] for file, problem in pairs]}
