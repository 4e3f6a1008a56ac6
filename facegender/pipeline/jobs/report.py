"""Write the report."""

from pathlib import Path

from facegender.pipeline.runner import Job
from facegender.reports.pages import write_report
from facegender.reports.tables import read_analysis


def run(job: Job) -> None:
    folder = Path(job.output["page"]).parent
    write_report(folder, read_analysis(folder), job.settings["name"], job.settings["provenance"])
