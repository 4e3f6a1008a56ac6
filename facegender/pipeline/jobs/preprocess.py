"""Frame, resize and equalise one shard of the crops."""

import numpy as np

from facegender.files.packs import read_images, write_images
from facegender.numerics.arrays import Array
from facegender.numerics.threads import blocks, stream
from facegender.pipeline.found_faces import read_poses
from facegender.pipeline.runner import Job
from facegender.pipeline.shards import drop_spare_shards, own_shard
from facegender.preprocess.preprocess import Preprocess


def run(job: Job) -> None:
    step = Preprocess(**job.settings["options"])
    poses = read_poses(job.input["faces"])
    rows = np.arange(len(poses))[own_shard(job, len(poses))]

    def process(block: slice) -> Array:
        stored = slice(rows[block.start], rows[block.stop - 1] + 1)
        return step.transform(read_images(job.input["crops"], stored), poses[stored])

    write_images(job.output["images"], step.shape, stream(process, blocks(len(rows), 128)))
    drop_spare_shards(job, job.output["images"])
