"""Draw one target's results."""

from pathlib import Path

from facegender.learning.target import Target
from facegender.pipeline.job import Job
from facegender.reports.figures import write_figures
from facegender.reports.tables import read_analysis


def run(job: Job) -> None:
    tables = read_analysis(Path(job.input["metrics"]).parent)
    write_figures(tables, Target.named(job.settings["target"]), Path(job.output["figures"]))
