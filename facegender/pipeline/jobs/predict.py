"""Write a method's test predictions."""

from facegender.files.parquet import write_table
from facegender.pipeline.job import Job
from facegender.pipeline.predictions import read_predictions


def run(job: Job) -> None:
    table, remarks = read_predictions(job.input["classifier"], job.input["splits"])
    write_table(
        job.output["predictions"], {str(name): table[name] for name in table}, **remarks._asdict()
    )
