"""Number the faces, so that the copies of a photo and the frames of a burst share a number."""

import numpy as np

from facegender.faces.copies import copy_sets
from facegender.faces.overlay import Layer
from facegender.files.packs import read_images
from facegender.files.parquet import write_table
from facegender.pipeline.found_faces import read_found, read_looks, read_poses
from facegender.pipeline.job import Job


def run(job: Job) -> None:
    faces = job.input["faces"]
    files, poses = read_found(faces, "file"), read_poses(faces)

    def layers_of(rows: list[int]) -> list[Layer]:
        return list(map(Layer.of, read_images(job.input["crops"], rows), poses[rows]))

    digests = read_found(faces, "pixels")
    photos = copy_sets(read_looks(faces), digests, layers_of) if files else np.empty(0, int)
    write_table(job.output["copies"], {"file": files, "photo": photos})
