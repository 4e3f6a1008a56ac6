"""Write the table of each method's files."""

from facegender.files.parquet import write_table
from facegender.pipeline.job import Job


def run(job: Job) -> None:
    rows = job.settings["rows"]
    write_table(job.output["table"], {name: [row[name] for row in rows] for name in rows[0]})
