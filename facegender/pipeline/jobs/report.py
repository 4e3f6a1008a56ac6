"""Write the report."""

from pathlib import Path

from facegender.pipeline.job import Job
from facegender.pipeline.records import Records
from facegender.reports.pages import write_report
from facegender.reports.tables import read_analysis


def run(job: Job) -> None:
    folder = Path(job.output["page"]).parent
    records = Records(job.folder)
    present = records.data_version()
    sweeps = {
        section: [
            path
            for path in sorted((folder / section).glob("*.parquet"))
            if (record := records.of(path)) and record.data == present
        ]
        for section in ("sweeps", "papers")
    }
    name, provenance = job.settings["name"], job.settings["provenance"]
    write_report(folder, read_analysis(folder), name, provenance, sweeps)
