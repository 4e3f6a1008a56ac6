"""The teacher's embedding of each face in one shard of the crops."""

import numpy as np

from facegender.features.recogniser import open_recogniser, view
from facegender.files.packs import read_images
from facegender.files.parquet import write_features
from facegender.numerics.arrays import Array
from facegender.numerics.threads import blocks, each
from facegender.pipeline.found_faces import read_found
from facegender.pipeline.runner import Job
from facegender.pipeline.shards import drop_spare_shards, own_shard


def run(job: Job) -> None:
    teacher = open_recogniser(job.settings["network"])
    files = read_found(job.input["faces"], "file")
    shard = own_shard(job, len(files))
    rows = np.arange(len(files))[shard]

    def embed(block: slice) -> Array:
        crops = read_images(job.input["crops"], rows[block])
        return teacher.run(np.stack([view(crop) for crop in crops]), "embedding")[0]

    batches = each(embed, blocks(len(rows), 64))
    write_features(
        job.output["features"], files[shard], np.concatenate(batches or [np.empty((0, 1))])
    )
    drop_spare_shards(job, job.output["features"])
