"""A progress bar for long work."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def with_progress(items: Iterable[Item], work: list[slice], title: str) -> Iterator[Item]:
    """An item is made from each block of `work`. Shown on a terminal, unless there are few."""
    if not work or work[-1].stop < 20 or not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=work[-1].stop)
        for item, block in zip(items, work, strict=True):
            bar.update(task, completed=block.stop)
            yield item
