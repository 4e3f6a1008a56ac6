"""Compute a fixed feature for one shard of the preprocessed images."""

import numpy as np

from facegender.files.packs import read_images
from facegender.files.parquet import read_columns, write_features
from facegender.numerics.threads import blocks, each
from facegender.pipeline.runner import Job
from facegender.pipeline.shards import drop_spare_shards, own_shard
from facegender.registry import step_class


def run(job: Job) -> None:
    feature = step_class(job.settings["step"])(**job.settings["options"])
    faces = read_columns(job.input["faces"], "file", "row")
    files = [file for file, row in zip(faces["file"], faces["row"], strict=True) if row is not None]
    files = files[own_shard(job, len(files))]
    batches = each(
        lambda b: feature.transform(read_images(job.input["images"], b)), blocks(len(files), 64)
    )
    write_features(job.output["features"], files, np.concatenate(batches or [np.empty((0, 1))]))
    drop_spare_shards(job, job.output["features"])
