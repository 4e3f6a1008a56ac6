"""What a run shows on the terminal. Snakemake's own account goes to its log."""

import logging
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from facegender.errors import plain
from facegender.pipeline.runner import ERROR_MARK, progress_file, read_progress

NO_TRACE = "it left no log, so the disk may be full, or it was killed for want of memory"


class Display(logging.Filter):
    """A filter for Snakemake's terminal output, which turns its events into progress bars."""

    def __init__(self, logger: logging.Logger, is_wanted: Callable[[], bool]) -> None:
        super().__init__()
        self.failed: list[tuple[str, Path]] = []  # each job's rule and log
        self._is_wanted = is_wanted
        self._bars = _Bars() if sys.stderr.isatty() else None
        for handler in logger.handlers:
            if handler.name == "DefaultStreamHandler":
                handler.filters.insert(0, self)

    def filter(self, record: logging.LogRecord) -> bool:
        details = vars(record)
        event = str(details.get("event"))
        if event == "job_error":
            self.failed += [(details["rule_name"], Path(log)) for log in details["log"][:1]]
        if not self._is_wanted():
            return True
        if self._bars:
            self._bars.follow(event, details)
        if record.levelno >= logging.WARNING:
            return not self.failed and "CalledProcessError" not in record.getMessage()
        return record.getMessage().startswith("Nothing to be done")

    def close(self) -> None:
        if self._bars:
            self._bars.stop()

    def causes(self) -> list[str]:
        """Why the jobs failed, once each."""
        lines = []
        for rule, log in self.failed:
            text = log.read_text("utf-8").strip() if log.exists() else ""
            if not text.startswith(ERROR_MARK):
                cause = f"{text.splitlines()[-1]}; see {log}" if text else NO_TRACE
                text = f"{ERROR_MARK}{rule} failed: {cause}"
            lines.append(plain(text))
        return list(dict.fromkeys(lines))


class _Bars:
    """One for the whole run, and one for each job at work."""

    def __init__(self) -> None:
        from rich import progress
        from rich.console import Console
        from rich.live import Live

        self._table = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TextColumn("{task.fields[count]}"),
            progress.TimeRemainingColumn(),
        )
        self._whole = self._table.add_task("All jobs", total=None, count="")
        self._jobs: dict[int, tuple[progress.TaskID, Path]] = {}
        self._live = Live(
            console=Console(stderr=True), transient=True, get_renderable=self._refreshed
        )
        self._is_over = False

    def follow(self, event: str, details: dict[str, Any]) -> None:
        if event == "job_info" and details["rule_name"] in ("train_network", "clean"):
            self.stop()  # they print lines of their own
        elif event == "job_info" and details["log"] and not self._is_over:
            log = Path(details["log"][0])
            name = re.sub(r"-[0-9a-f]{10}", "", "/".join(log.with_suffix("").parts[-2:]))
            task = self._table.add_task(
                plain(name.removeprefix("logs/"))[:44], total=None, count=""
            )
            self._jobs[details["jobid"]] = task, progress_file(log)
            self._live.start(refresh=True)
        elif event == "job_finished" and details["job_id"] in self._jobs:
            self._table.remove_task(self._jobs.pop(details["job_id"])[0])
        elif event == "progress":
            self._show(self._whole, details["done"], details["total"], "jobs")

    def stop(self) -> None:
        self._is_over = True
        self._live.stop()

    def _refreshed(self) -> Any:
        for task, file in list(self._jobs.values()):
            if (counts := read_progress(file)) and task in self._table.task_ids:
                self._show(task, *counts, "images")
        return self._table.get_renderable()

    def _show(self, task: Any, done: int, total: int, unit: str) -> None:
        self._table.update(task, completed=done, total=total, count=f"{done:,} of {total:,} {unit}")
