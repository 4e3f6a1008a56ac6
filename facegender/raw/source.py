"""One view of the three places that images come from: a folder, an archive, or ORL."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from facegender.errors import InputError, UnusableImageError
from facegender.files.storage import opened
from facegender.numerics.threads import blocks, stream
from facegender.raw.archives import Reader, members
from facegender.raw.listing import find_images, fingerprint
from facegender.raw.orl import orl_files, orl_members


class Indexed(NamedTuple):
    """An image file, with either its digest or the reason that it has none."""

    file: str
    path: str
    sha256: str | None
    problem: str | None


@dataclass
class Source:
    """`images` is a folder, an archive, or None for ORL."""

    images: str | None
    encoding: str | None = None  # of a zip's names

    def __post_init__(self) -> None:
        if self.images is not None and not Path(self.images).exists():
            raise InputError(f"images: there is no folder or archive at {self.images}")

    @property
    def is_folder(self) -> bool:
        return self.images is not None and Path(self.images).is_dir()

    def names(self) -> list[str]:
        names = list(self._paths) if self.is_folder else sorted(dict(self._members()))
        if not names:
            raise InputError(f"images: there are no images in {self.images}")
        return names

    def fingerprint(self) -> str:
        if self.is_folder:
            return fingerprint(self._paths.values(), names=self._paths)
        return fingerprint(orl_files().values() if self.images is None else [self.images])

    def index(self, unpacked: Path) -> list[Indexed]:
        """Hash each image. Members are written to `unpacked`, with paths relative to it."""
        if self.is_folder:
            files = list(self._paths.items())
            batches = stream(
                lambda b: [_hashed(*file) for file in files[b]], blocks(len(files), 64)
            )
            return [entry for batch in batches for entry in batch]
        entries = {}
        for number, (name, read) in enumerate(self._members()):
            try:
                content = read()
            except UnusableImageError as error:
                entries[name] = Indexed(name, "", None, str(error))
                continue
            (unpacked / str(number)).write_bytes(content)
            entries[name] = Indexed(name, str(number), hashlib.sha256(content).hexdigest(), None)
        return sorted(entries.values())

    def digests(self) -> set[str | None]:
        """Of the images' contents."""
        with TemporaryDirectory() as scratch:
            return {entry.sha256 for entry in self.index(Path(scratch))}

    @cached_property
    def _paths(self) -> dict[str, str]:
        return find_images(str(self.images))

    def _members(self) -> Iterator[tuple[str, Reader]]:
        return orl_members() if self.images is None else members(Path(self.images), self.encoding)


def _hashed(name: str, path: str) -> Indexed:
    try:
        with opened(path) as file:
            digest = hashlib.sha256()
            while chunk := file.read(2**20):
                digest.update(chunk)
    except OSError as error:
        return Indexed(name, path, None, f"unreadable: {error.strerror}")
    return Indexed(name, path, digest.hexdigest(), None)
