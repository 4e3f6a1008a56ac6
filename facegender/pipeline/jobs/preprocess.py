"""Frame, resize and equalise one shard of the crops."""

import numpy as np

from facegender.files.packs import read_images, write_images
from facegender.numerics.arrays import Array
from facegender.pipeline.found_faces import read_poses
from facegender.pipeline.job import Job
from facegender.pipeline.shards import Shard
from facegender.preprocess.preprocess import Preprocess


def run(job: Job) -> None:
    step, poses = Preprocess(**job.settings["options"]), read_poses(job.input["faces"])
    shard = Shard(job, job.output["images"], lambda path: np.asarray(np.load(path, mmap_mode="r")))

    def process(places: Array) -> Array:
        rows = shard.rows[places]
        return step.transform(read_images(job.input["crops"], rows), poses[rows])

    with shard.replacing():
        write_images(job.output["images"], step.shape, shard.batches(process, 128, "Preprocessing"))
