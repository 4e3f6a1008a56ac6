"""Compute a fixed feature for one shard of the preprocessed images."""

import numpy as np

from facegender.files.packs import read_images
from facegender.files.parquet import write_features
from facegender.numerics.threads import blocks, each
from facegender.pipeline.found_faces import read_found
from facegender.pipeline.runner import Job
from facegender.pipeline.shards import drop_spare_shards, own_shard
from facegender.registry import step_class


def run(job: Job) -> None:
    feature = step_class(job.settings["step"])(**job.settings["options"])
    if "network" in job.settings:
        feature.use(job.settings["network"])
    files = read_found(job.input["faces"], "file")
    shard = own_shard(job, len(files))
    files = files[shard]
    images = job.input.get("images") or job.input["crops"]
    rows = np.arange(len(files)) + (shard.start if "crops" in job.input else 0)
    batches = each(lambda b: feature.transform(read_images(images, rows[b])), blocks(len(rows), 64))
    write_features(job.output["features"], files, np.concatenate(batches or [np.empty((0, 1))]))
    drop_spare_shards(job, job.output["features"])
