"""Many images in one .npy file, and many arrays in one .npz, never all in memory at once."""

import zipfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from facegender.files.storage import written
from facegender.numerics.arrays import Array


def write_images(path: str | Path, shape: tuple[int, ...], batches: Iterable[Array]) -> None:
    """Append uint8 images of one `shape` as they come. Unlike a memory map, a full disk raises."""

    def header(count: int) -> dict[str, object]:
        return {"descr": "|u1", "fortran_order": False, "shape": (count, *shape)}

    with written(path) as scratch, scratch.open("wb") as file:
        npy.write_array_header_1_0(file, header(0))  # numpy pads it so that the count can grow
        count = 0
        for batch in batches:
            file.write(np.ascontiguousarray(batch).data)
            count += len(batch)
        file.seek(0)
        npy.write_array_header_1_0(file, header(count))


def read_images(path: str | Path, rows: Array | list[int]) -> Array:
    """A copy of some images. Mapping afresh lets go of the pages that were read."""
    return np.asarray(np.load(path, mmap_mode="r")[rows])


def write_arrays(path: str | Path, groups: Iterable[dict[str, Array]]) -> None:
    """An .npz of all the named arrays, written as each group is made."""
    with written(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for group in groups:
            for name, array in group.items():
                with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                    npy.write_array(member, np.asarray(array), allow_pickle=False)


def read_arrays_under(path: str | Path, prefix: str) -> dict[str, Array]:
    """The arrays of an .npz whose names start with `prefix`, by the rest of their names."""
    with np.load(path, allow_pickle=False) as archive:
        return {
            name.removeprefix(prefix): archive[name] for name in archive if name.startswith(prefix)
        }


def under(prefix: str, arrays: dict[str, Array]) -> dict[str, Array]:
    return {prefix + name: array for name, array in arrays.items()}
