"""Mark the faces that the network was trained on, and their copies."""

import numpy as np

from facegender.features.recogniser import open_recogniser
from facegender.files.parquet import write_table
from facegender.network.records import trained_on
from facegender.pipeline.found_faces import read_found, read_looks
from facegender.pipeline.job import Job


def run(job: Job) -> None:
    files, looks = read_found(job.input["faces"], "file"), read_looks(job.input["faces"])
    record = trained_on(open_recogniser(job.settings["network"]))
    seen = record.contains(looks) if record and files else np.zeros(len(files), bool)
    write_table(job.output["table"], {"file": files, "pretrained_on": seen})
