"""Fetch a pretrained model on the host, since a cluster's nodes may have no network."""

from facegender.features.vision_model import fetch
from facegender.files.storage import write_text
from facegender.pipeline.job import Job


def run(job: Job) -> None:
    fetch(job.settings["model"])
    write_text(job.output["receipt"], f"{job.settings['model']}\n")
