"""Dividing a per-image stage among jobs."""

from pathlib import Path

from facegender.pipeline.runner import Job


def own_shard(job: Job, length: int) -> slice:
    """This job's part of `length` images. The parts are nearly equal."""
    part, parts = job.settings["part"], job.settings["parts"]
    return slice(length * part // parts, length * (part + 1) // parts)


def drop_spare_shards(job: Job, output: str) -> None:
    """An earlier run may have had more parts, which a reader of the folder would take for data."""
    for path in Path(output).parent.glob("part-*"):
        if int(path.stem.removeprefix("part-")) >= job.settings["parts"]:
            path.unlink(missing_ok=True)
