"""Frame, resize and equalise one shard of the crops."""

import numpy as np

from facegender.arrays import Array
from facegender.packs import read_images, write_images
from facegender.parallel import blocks, shard, stream
from facegender.pipeline.runner import Job
from facegender.preprocess import Preprocess
from facegender.tables import read_columns


def run(job: Job) -> None:
    step = Preprocess(**job.settings["options"])
    turns = [turn for turn in read_columns(job.input["faces"], "turn")["turn"] if turn is not None]
    rows = np.arange(len(turns))[shard(len(turns), job.settings["part"], job.settings["parts"])]
    all_turns = np.array(turns)

    def process(block: slice) -> Array:
        stored = slice(rows[block.start], rows[block.stop - 1] + 1)
        return step.transform(read_images(job.input["crops"], stored), all_turns[stored])

    write_images(job.output["images"], step.shape, stream(process, blocks(len(rows), 128)))
