"""Join the images with their labels."""

from facegender.files.parquet import read_columns, write_table
from facegender.pipeline.job import Job
from facegender.raw.labels import LabelSources
from facegender.raw.manifest import manifest_columns


def run(job: Job) -> None:
    images = read_columns(job.input["images"], "file", "sha256", "problem")
    labels, _ = LabelSources(**job.settings["sources"]).read(images["file"])
    write_table(job.output["manifest"], manifest_columns(images, labels))
