"""A run's own record of what made each of its files.

It lies in the run's folder and names nothing outside it, so the folder can be moved or copied.
"""

import hashlib
import json
import os
import uuid
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from facegender.files.storage import write_text
from facegender.raw.listing import RECORDS


@dataclass
class Record:
    making: str  # a new name each time that its job runs
    size: int | None
    settings: str
    sources: dict[str, str | None]  # by path: the version of each input
    data: str | None  # the version of the images and labels


class Records:
    def __init__(self, run: str | Path) -> None:
        self.run = Path(run)

    def of(self, path: str | Path) -> Record | None:
        try:
            return Record(**json.loads(self._place(path).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def is_stale(self, output: str, settings: str, inputs: Iterable[str]) -> bool:
        """A file that was never made is not stale: it is made when something needs it."""
        if record := self.of(output):
            return record.settings != settings or record.sources != self.versions(inputs)
        return os.path.exists(output)

    def versions(self, paths: Iterable[str]) -> dict[str, str | None]:
        """A file has a new one when its job runs again, or when an edit changes its size."""
        versions = {}
        for path in paths:
            record, size = self.of(path), _size(path)
            edit = f" {size}" if record and size not in (None, record.size) else ""
            versions[self.name(path)] = record.making + edit if record else None
        return versions

    def data_version(self) -> str | None:
        manifest = self.run / "raw" / "manifest.parquet"
        return hashlib.sha256(manifest.read_bytes()).hexdigest() if manifest.exists() else None

    def keep(self, outputs: Iterable[str], settings: str, sources: dict[str, str | None]) -> None:
        making, data = uuid.uuid4().hex, self.data_version()
        for path in outputs:
            record = Record(making, _size(path), settings, sources, data)
            write_text(self._place(path), json.dumps(asdict(record)))

    def forget(self, outputs: Iterable[str | Path]) -> None:
        for path in outputs:
            self._place(path).unlink(missing_ok=True)

    def name(self, path: str | Path) -> str:
        return Path(os.path.relpath(path, self.run)).as_posix()

    def _place(self, path: str | Path) -> Path:
        return self.run / RECORDS / f"{self.name(path)}.json"


def _size(path: str) -> int | None:
    return os.path.getsize(path) if os.path.isfile(path) else None
