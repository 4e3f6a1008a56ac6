"""Put YuNet's weights in the run's folder, where every node of a cluster can read them."""

from facegender.faces.weights import detector_weights
from facegender.faces.yunet import YuNet
from facegender.files.storage import written
from facegender.pipeline.job import Job


def run(job: Job) -> None:
    detector = YuNet(detector_weights(job.settings["detector"]))
    with written(job.output["weights"]) as scratch:
        scratch.write_bytes(detector.weights)
