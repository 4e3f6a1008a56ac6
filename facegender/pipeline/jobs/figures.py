"""Draw one target's results."""

from pathlib import Path

from facegender.pipeline.runner import Job
from facegender.reports.analysis import read_analysis
from facegender.reports.figures import write_figures


def run(job: Job) -> None:
    tables = read_analysis(Path(job.input["metrics"]).parent)
    write_figures(tables, job.settings["target"], Path(job.output["figures"]))
