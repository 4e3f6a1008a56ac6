"""A look at the images and labels before any job starts: what is there, and what can be learned."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from facegender.errors import InputError
from facegender.files.digests import digest
from facegender.files.storage import write_text
from facegender.learning.protocol import Protocol, Sample, Target
from facegender.pipeline.code_digest import code_digest
from facegender.pipeline.config import Config
from facegender.raw.listing import fingerprint
from facegender.raw.losses import MISSING, refuse_large_loss
from facegender.raw.source import Source


@dataclass
class Survey:
    key: str
    images_fingerprint: str
    labels_fingerprint: str
    image_count: int
    is_folder: bool
    obstacles: dict[str, str]  # by `digest` of a protocol: why the labels cannot support it

    @classmethod
    def of(cls, config: Config, protocols: list[Protocol], trust_saved: bool = False) -> Self:
        """The saved survey where nothing has changed, else a new one.

        A cluster job sets `trust_saved`, so that thousands of jobs do not each list the images.
        """
        saved = cls._saved(config)
        if saved and trust_saved:
            return saved
        source = Source(config.images, config.results if config.images else None)
        images, labels = source.fingerprint(), fingerprint(config.labels)
        settings = [asdict(config.label_sources), config.max_skipped, *map(asdict, protocols)]
        key = digest([images, labels, settings, code_digest(__name__)])
        if saved and saved.key == key:
            return saved

        files = source.names()
        records = config.label_sources.read(files)
        found = set(files)
        labelled = [file for file, cells in records.items() if cells.keys() & {"gender", "subject"}]
        if not labelled:
            raise InputError(
                "no image has a label: give labels=FILE or label_pattern, "
                "or put the images in folders named after genders or people"
            )
        missing = {file: MISSING for file in labelled if file not in found}
        refuse_large_loss(missing, len(labelled), config.max_skipped)
        samples = [
            Sample(file, *(records[file].get(column) for column in ("subject", "gender", "split")))
            for file in files
        ]
        obstacles = {}
        for protocol in protocols:
            try:
                protocol.cohort(samples)
            except InputError as error:
                obstacles[digest(asdict(protocol))] = str(error)
        return cls(key, images, labels, len(files), source.is_folder, obstacles)

    def obstacle(self, protocol: Protocol) -> str | None:
        return self.obstacles.get(digest(asdict(protocol)))

    def save(self, config: Config) -> None:
        write_text(_path(config), json.dumps(asdict(self)))

    @classmethod
    def _saved(cls, config: Config) -> Self | None:
        try:
            return cls(**json.loads(_path(config).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None


def choose_targets(config: Config, survey: Survey) -> tuple[list[Target], list[str]]:
    """The targets to run, and a line for each that is left out."""
    wanted: list[Target] = list(dict.fromkeys(config.targets or ("gender", "identity")))
    obstacles = {t: reason for t in wanted if (reason := survey.obstacle(config.protocol(t)))}
    if obstacles and (config.targets or len(obstacles) == len(wanted)):
        raise InputError("; ".join(f"cannot train {t}: {why}" for t, why in obstacles.items()))
    notes = [f"Left out {target}: {reason}." for target, reason in obstacles.items()]
    return [target for target in wanted if target not in obstacles], notes


def _path(config: Config) -> Path:
    return Path(config.run) / "raw" / "survey.json"
