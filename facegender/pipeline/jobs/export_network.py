"""Calibrate the trained network on the faces held back, and write it as an ONNX file."""

import numpy as np
import torch

from facegender.faces.seen import SeenPhotos
from facegender.features.recogniser import view
from facegender.files.packs import read_images
from facegender.files.parquet import read_arrays
from facegender.files.storage import written
from facegender.network.calibration import calibrated_sharpness
from facegender.network.export import Outputs, as_onnx
from facegender.network.lessons import UNLABELLED
from facegender.network.records import as_metadata
from facegender.network.shape import FaceNetwork
from facegender.numerics.arrays import Array
from facegender.numerics.threads import blocks
from facegender.pipeline.found_faces import read_looks
from facegender.pipeline.job import Job


def run(job: Job) -> None:
    trained = torch.load(job.input["weights"], "cpu")
    network = FaceNetwork(trained["heads"]).eval()
    network.load_state_dict(trained["weights"])
    heads = _heads(network, job.input["crops"], trained["held_back"])

    gender_head, sharpness = None, 1.0
    if "gender" in trained["answers"]:
        columns = list(trained["answers"])  # their heads come last
        gender_head = len(heads) - len(columns) + columns.index("gender")
        y = np.array(trained["answers"]["gender"])
        sharpness = calibrated_sharpness(heads[gender_head][y != UNLABELLED], y[y != UNLABELLED])

    (photos,), rows = read_arrays(job.input["copies"], "photo"), trained["train"]
    seen = SeenPhotos().fit(read_looks(job.input["faces"])[rows], photos[rows])
    content = as_onnx(Outputs(network, gender_head, sharpness), as_metadata(seen, heads[0]))
    with written(job.output["network"]) as scratch:
        scratch.write_bytes(content)


def _heads(network: FaceNetwork, crops: str, rows: list[int]) -> list[Array]:
    def heads_of(block: slice) -> list[torch.Tensor]:
        faces = np.stack([view(crop) for crop in read_images(crops, rows[block])])
        with torch.no_grad():
            return list(network(torch.from_numpy(faces).permute(0, 3, 1, 2).float())[1:])

    parts = map(heads_of, blocks(len(rows), 64))
    return [torch.cat(head).numpy() for head in zip(*parts, strict=True)]
