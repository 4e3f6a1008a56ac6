"""Where this workflow overrules Snakemake. Each change is to a behaviour that has no setting.

Snakemake judges a file by its time and by notes in the working folder, and trusts one that it has
no notes on; here the run's own records decide. It deletes a job's outputs before the job starts
and after it fails; here every job replaces its outputs whole, so the old ones stay until then.
"""

import sys
import threading
from collections.abc import Callable
from typing import Any

from snakemake.dag import DAG
from snakemake.jobs import Job

from facegender.errors import InputError
from facegender.pipeline.records import Records
from facegender.pipeline.runner import ERROR_MARK

_update_needrun = DAG.update_needrun


def is_running_jobs(workflow: Any) -> bool:
    """On the host, and not for a dry run or a question. Known only once the Snakefile is read."""
    return bool(workflow.execution_settings and workflow.is_main_process and not workflow.dryrun)


def overrule_snakemake(records: Records, before_running: Callable[[], None]) -> None:
    """`before_running` is called before any file is judged, if jobs are to be run."""
    is_judged = False

    async def update_needrun(dag: Any, *arguments: Any, **options: Any) -> None:
        nonlocal is_judged
        if dag.workflow.is_main_process and not is_judged:
            is_judged = True
            try:
                if is_running_jobs(dag.workflow):
                    before_running()
            except (InputError, OSError) as error:
                sys.exit(f"{ERROR_MARK}{error}")
            for job in dag.jobs:
                if any(records.is_stale(f, job.params.settings, job.input) for f in job.output):
                    dag.forcefiles.update(job.output)
        await _update_needrun(dag, *arguments, **options)

    DAG.update_needrun = update_needrun
    Job.output_mintime = property(_nothing)
    Job.remove_existing_output = Job.cleanup = _nothing


def cancel_timers() -> None:
    """The scheduler leaves one behind, which would hold up the exit for a second."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()


async def _nothing(*arguments: object, **options: object) -> None:
    return None
