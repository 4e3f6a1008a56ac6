"""List and remove the stage files that the present config does not use."""

from facegender.errors import plain
from facegender.pipeline.job import Job
from facegender.pipeline.records import Records
from facegender.pipeline.upkeep import remove, unused_caches


def run(job: Job) -> None:
    records, total = Records(job.folder), 0
    for path in unused_caches(job.folder, job.settings["used"]):
        total += remove(records, path)
        print(f"Removed {plain(path)}")
    print(f"{total / 1e6:,.1f} MB freed. Models, predictions and reports were left as they are.")
