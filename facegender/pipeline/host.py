"""What the process that drives a run does around its jobs."""

import atexit
import json
import logging
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from facegender.errors import plain
from facegender.pipeline.display import Display
from facegender.pipeline.engine import cancel_timers, is_running_jobs, overrule_snakemake
from facegender.pipeline.job import Job
from facegender.pipeline.plan import Plan
from facegender.pipeline.records import Records
from facegender.pipeline.upkeep import claim, set_aside_outdated


class Host:
    def __init__(self, plan: Plan, workflow: Any, logger: logging.Logger) -> None:
        self._plan, self._records, self._start = plan, Records(plan.config.run), time.time()
        is_verbose = logger.isEnabledFor(logging.DEBUG)
        self._display = Display(logger, lambda: is_running_jobs(workflow) and not is_verbose)
        atexit.register(self._display.close)
        overrule_snakemake(self._records, self._begin)

    def _begin(self) -> None:
        self._lock = claim(self._records.run)
        self._plan.survey.save(self._plan.config)

    def renew_report(self, page: str) -> None:
        """For sweeps that ran after it. As its inputs, they would run whenever it does."""
        if (record := self._records.of(page)) and record.data == self._records.data_version():
            Job(json.loads(record.settings), {}, {"page": page}, self._records.run).run()

    def succeeded(self, summaries: Iterable[str], notes: Iterable[str], page: str) -> None:
        """Print the summaries that this run wrote, and whichever `notes` they do not repeat."""
        self._display.close()
        text = "".join(Path(path).read_text("utf-8") for path in summaries if self._is_new(path))
        lines = [note for note in map(plain, notes) if note not in text]
        lines += filter(None, [set_aside_outdated(self._records)])
        lines.append(f"Report: {page}" if self._is_new(page) else f"Results: {self._records.run}")
        print(text + "\n".join(map(plain, lines)))
        cancel_timers()

    def failed(self) -> None:
        self._display.close()
        atexit.register(print, *self._display.causes(), sep="\n", file=sys.stderr)  # the last word

    def _is_new(self, path: str) -> bool:
        return Path(path).exists() and Path(path).stat().st_mtime >= self._start
