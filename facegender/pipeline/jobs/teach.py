"""The teacher's embedding of each face in one shard of the crops, at its own scale."""

import numpy as np

from facegender.features.recogniser import open_recogniser, view
from facegender.numerics.arrays import Array
from facegender.pipeline.job import Job
from facegender.pipeline.shards import write_feature_shard


def run(job: Job) -> None:
    teacher = open_recogniser(job.settings["network"])

    def embed(crops: Array) -> Array:
        return teacher.run(np.stack([view(crop) for crop in crops]), "embedding")[0]

    write_feature_shard(job, embed)
