"""A look at the images and labels before any job starts: what is there, and what can be learned."""

import json
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Self

from facegender.errors import ConflictError, InputError, first_few
from facegender.files.digests import digest
from facegender.files.storage import write_text
from facegender.learning.protocol import Protocol
from facegender.learning.samples import Sample, samples_of
from facegender.learning.target import Target
from facegender.pipeline.code_digest import code_digest
from facegender.pipeline.config import Config
from facegender.raw.listing import fingerprint
from facegender.raw.losses import refuse_large_loss
from facegender.raw.manifest import LABELS, Manifest, label_columns, manifest_columns
from facegender.raw.source import Source


@dataclass
class Survey:
    key: str
    images: str | None
    images_fingerprint: str
    labels_fingerprint: str
    image_count: int
    is_folder: bool
    obstacles: dict[str, str]  # by `_key` of a protocol: why the labels cannot support it
    unnamed: list[str]  # the keys of the protocols that need people to be found by their faces
    notes: list[str]  # on how the labels were read

    @classmethod
    def of(cls, config: Config, protocols: list[Protocol], trust_saved: bool = False) -> Self:
        """The saved survey where nothing has changed, else a new one.

        A cluster job sets `trust_saved`, so that thousands of jobs do not each list the images.
        """
        saved = cls._saved(config)
        if saved and trust_saved:
            return saved
        source = Source(config.images, config.encoding)
        images, labels = source.fingerprint(), fingerprint(config.label_sources.tables)
        settings = [asdict(config.label_sources), config.max_skipped, config.targets]
        key = digest([images, labels, settings, list(map(_key, protocols)), code_digest(__name__)])
        if saved and saved.key == key:
            return saved

        files = source.names()
        if not saved or saved.images != config.images:
            _refuse_other_photos(source, Path(config.run))
        manifest, notes = read_labels(config, files, config.wanted_targets)
        obstacles, unnamed = {}, []
        has_table = bool(config.label_sources.tables)
        samples_for = cache(lambda target: _samples(target, manifest, files, has_table))
        for protocol in protocols:
            try:
                samples = samples_for(protocol.target)
                protocol.cohort(samples)
                if protocol.needs_face_groups(samples):
                    unnamed.append(_key(protocol))
            except InputError as error:
                is_a_run = protocol in map(config.protocol, config.wanted_targets)  # not a sweep
                if is_a_run and isinstance(error, ConflictError):
                    raise
                obstacles[_key(protocol)] = str(error)
        return cls(
            key,
            config.images,
            images,
            labels,
            len(files),
            source.is_folder,
            obstacles,
            unnamed,
            notes,
        )

    def obstacle(self, protocol: Protocol) -> str | None:
        return self.obstacles.get(_key(protocol))

    def needs_face_groups(self, protocol: Protocol) -> bool:
        return _key(protocol) in self.unnamed

    def save(self, config: Config) -> None:
        write_text(_path(config), json.dumps(asdict(self)))

    @classmethod
    def _saved(cls, config: Config) -> Self | None:
        try:
            return cls(**json.loads(_path(config).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None


def read_labels(
    config: Config, files: list[str], targets: list[Target]
) -> tuple[Manifest, list[str]]:
    """The manifest, as far as it can be known with no image read. Faults in it are refused."""
    spell_checked = [target.column for target in targets if not target.has_strangers]
    records, notes = config.label_sources.read(files, spell_checked)
    if not any(records.values()):
        raise InputError(
            "no image has a label: give labels=FILE or label_pattern, "
            "or put the images in folders named after genders or people"
        )
    unknown = [None] * len(files)
    manifest = manifest_columns({"file": files, "sha256": unknown, "problem": unknown}, records)
    refuse_large_loss(manifest, [target.column for target in targets], config.max_skipped)
    return manifest, notes


def choose_targets(config: Config, survey: Survey) -> tuple[list[Target], list[str]]:
    """The targets to run, and a line for each that is left out."""
    wanted = config.wanted_targets
    obstacles = {t.name: why for t in wanted if (why := survey.obstacle(config.protocol(t)))}
    if obstacles and (config.targets or len(obstacles) == len(wanted)):
        raise InputError("; ".join(f"cannot train {t}: {why}" for t, why in obstacles.items()))
    notes = [f"Left out {target}: {reason}." for target, reason in obstacles.items()]
    return [target for target in wanted if target.name not in obstacles], notes


def _refuse_other_photos(source: Source, run: Path) -> None:
    """Two folders can have one name, and the models of one must not give way to the other's."""
    index = run / "raw" / "images.parquet"
    if not index.exists() or not any(run.glob("models/*/*/model.json")):
        return
    from facegender.files.parquet import read_columns  # seldom needed, and slow to import

    before, now = set(read_columns(index, "sha256")["sha256"]), source.digests()
    if 2 * len(before & now) < min(len(before), len(now)):
        raise InputError(
            f"{run} holds the models of other photos than those in {source.images}; give this run "
            "a folder of its own with name=, or delete that one"
        )


def _samples(target: Target, manifest: Manifest, files: list[str], has_table: bool) -> list[Sample]:
    column, filled = target.column, label_columns(manifest)
    if column not in filled and not has_table:
        raise InputError(f"with no table, the labels have no {column}, only {first_few(filled)}")
    if column not in filled:
        hint = f" (columns='{{{column}: NAME}}' says which it is)" if column in LABELS else ""
        raise InputError(f"the labels have no column {column}, only {first_few(filled, 10)}{hint}")
    return samples_of(manifest, target, dict.fromkeys(files).items())


def _key(protocol: Protocol) -> str:
    return digest(protocol.to_json())


def _path(config: Config) -> Path:
    return Path(config.run) / "raw" / "survey.json"
