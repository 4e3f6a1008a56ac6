"""Dividing a per-image stage among jobs, each of which computes only the images that are new."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from facegender.files.digests import digest
from facegender.files.packs import read_images
from facegender.files.parquet import read_features, read_notes, write_features
from facegender.files.storage import write_text
from facegender.numerics.arrays import Array
from facegender.pipeline.found_faces import found_table
from facegender.pipeline.job import Job


def own_shard(job: Job, length: int) -> slice:
    """This job's part of `length` images. The parts are nearly equal."""
    part, parts = job.settings["part"], job.settings["parts"]
    return slice(length * part // parts, length * (part + 1) // parts)


class Shard:
    """One job's faces. Beside its output, a hidden list says which image each row was made from."""

    def __init__(self, job: Job, output: str, read: Callable[[Path], Array]) -> None:
        faces, self._job, self._output = job.input["faces"], job, Path(output)
        found = found_table(faces, "file", "sha256")
        own = own_shard(job, len(found))
        self.rows, self.files = np.arange(own.start, own.stop), found["file"][own].to_pylist()
        self._images = [sha256[:16] for sha256 in found["sha256"][own].to_pylist()]
        settings = {k: v for k, v in job.settings.items() if k not in ("part", "parts")}
        self._made_by = digest([settings, read_notes(faces)["made_by"]])
        self._earlier = dict(self._earlier_rows(read))

    def batches(self, compute: Callable[[Array], Array], size: int, title: str) -> Iterable[Array]:
        """`compute` takes positions within the shard."""

        def batch(block: slice) -> Array:
            images = self._images[block]
            new = np.flatnonzero([image not in self._earlier for image in images])
            made = compute(new + block.start) if len(new) else np.empty(0)
            if len(new) == len(images):
                return made
            fresh = iter(made)
            return np.stack(
                [self._earlier[i] if i in self._earlier else next(fresh) for i in images]
            )

        return self._job.in_blocks(batch, len(self.rows), size, title)

    @contextmanager
    def replacing(self) -> Iterator[None]:
        """Around the writing of the output, which then never lies beside another's list."""
        _list_of(self._output).unlink(missing_ok=True)
        yield
        write_text(_list_of(self._output), json.dumps([self._made_by, self._images]))
        # An earlier run may have had more parts, which a reader of the folder would take for data.
        for path in self._output.parent.glob("part-*"):
            if int(path.stem.removeprefix("part-")) >= self._job.settings["parts"]:
                _list_of(path).unlink(missing_ok=True)
                path.unlink(missing_ok=True)

    def _earlier_rows(self, read: Callable[[Path], Array]) -> Iterator[tuple[str, Array]]:
        wanted = set(self._images)
        for path in self._output.parent.glob("part-*"):
            with suppress(OSError, ValueError):
                listed = _list_of(path).read_bytes()
                made_by, images = json.loads(listed)
                if made_by == self._made_by and not wanted.isdisjoint(images):
                    values = read(path)
                    if _list_of(path).read_bytes() == listed:  # its own job has not replaced it
                        yield from zip(images, values, strict=True)


def write_feature_shard(job: Job, transform: Callable[[Array], Array]) -> None:
    """From a shard of preprocessed `images`, or else from the `crops` themselves."""
    shard = Shard(job, job.output["features"], lambda path: read_features([path]))

    def describe(places: Array) -> Array:
        if "images" in job.input:
            return transform(read_images(job.input["images"], places))
        return transform(read_images(job.input["crops"], shard.rows[places]))

    values = np.concatenate(list(shard.batches(describe, 64, "Describing")) or [np.empty((0, 1))])
    with shard.replacing():
        write_features(job.output["features"], shard.files, values)


def _list_of(part: Path) -> Path:
    return part.with_name(f".{part.name}.json")
