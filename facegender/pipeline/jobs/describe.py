"""Compute a fixed feature for one shard of the images."""

from facegender.pipeline.job import Job
from facegender.pipeline.shards import write_feature_shard
from facegender.registry import step_class


def run(job: Job) -> None:
    feature = step_class(job.settings["step"])(**job.settings["options"])
    if "network" in job.settings:
        feature.use(job.settings["network"])
    write_feature_shard(job, feature.transform)
