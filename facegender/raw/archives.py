"""Reading zip and tar archives. A member's name is only ever a label, never a path to write to."""

import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from lzma import LZMAError
from pathlib import Path, PurePosixPath

from facegender.errors import InputError, UnusableImageError
from facegender.raw.listing import CLUTTER, is_hidden_folder, printable
from facegender.raw.text import decode

GIB = 2**30
MAX_MEMBER_BYTES = GIB
MAX_TOTAL_BYTES = 1000 * GIB
MAX_MEMBERS = 5_000_000
MAX_EXPANSION = 100  # past the first GiB; photos hardly compress
ZIP_PAGES = ["gb18030", "big5", "cp850", "cp437"]
DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, LZMAError, EOFError, OSError)

Reader = Callable[[], bytes]


def members(archive: Path, encoding: str | None = None) -> Iterator[tuple[str, Reader]]:
    """Each image's name and a function that reads it, which is valid until the next one."""
    allowed = min(max(GIB, MAX_EXPANSION * archive.stat().st_size), MAX_TOTAL_BYTES)
    total = 0
    try:
        entries = _zip_entries(archive, encoding) if _is_zip(archive) else _tar_entries(archive)
        for count, (name, size, read) in enumerate(entries, 1):
            total += size
            if size > MAX_MEMBER_BYTES or total > allowed or count > MAX_MEMBERS:
                raise InputError(
                    f"images: {archive.name} is past the limits for an archive (1 GiB a member, "
                    f"{MAX_MEMBERS:,} members, {allowed // GIB} GiB unpacked for one "
                    "of this size); "
                    "if you trust it, unpack it yourself and give the folder"
                )
            path = PurePosixPath(name.replace("\\", "/"))
            if (
                not path.name
                or CLUTTER.search(path.name)
                or any(map(is_hidden_folder, path.parts[:-1]))
            ):
                continue
            if read is None or path.is_absolute() or ".." in path.parts:
                read = _refuse
            yield str(path), partial(_read_explained, read)
    except DAMAGE as error:
        reason = str(error).splitlines()[0].rstrip(":") if str(error) else type(error).__name__
        raise InputError(
            f"images: {archive} is not a whole zip or tar archive ({reason})"
        ) from None


def _is_zip(archive: Path) -> bool:
    return zipfile.is_zipfile(archive) and not tarfile.is_tarfile(archive)  # a tar may hold an xlsx


def _zip_entries(archive: Path, encoding: str | None) -> Iterator[tuple[str, int, Reader | None]]:
    with zipfile.ZipFile(archive) as opened:
        files = [info for info in opened.infolist() if not info.is_dir()]
        # Without the UTF-8 flag, names are in the code page of the machine that made the archive.
        # Python 3.12 and later replace such a name where a Unicode path field gives it.
        unflagged = [
            info.filename
            for info in files
            if not info.flag_bits & 0x800 and info.filename == info.orig_filename
        ]
        raw = "\n".join(unflagged).encode("cp437")
        decoded = decode(raw, encoding, f"the list of names in {archive.name}", ZIP_PAGES)
        names = dict(zip(unflagged, decoded.split("\n"), strict=False))
        for info in files:
            is_link = info.external_attr >> 28 == 0xA
            read = None if is_link else partial(opened.read, info)
            yield names.get(info.filename) or info.filename, info.file_size, read


def _tar_entries(archive: Path) -> Iterator[tuple[str, int, Reader | None]]:
    with tarfile.open(archive) as opened:

        def read(info: tarfile.TarInfo) -> bytes:
            stream = opened.extractfile(info)
            return stream.read() if stream else _refuse()

        for info in opened:
            if not info.isdir():
                plain = info.isfile() or info.islnk()
                yield printable(info.name), info.size, partial(read, info) if plain else None


def _refuse() -> bytes:
    raise UnusableImageError("refused: a link, or a path that leads out of the archive")


def _read_explained(read: Reader) -> bytes:
    try:
        return read()
    except (*DAMAGE, RuntimeError, KeyError) as error:  # also encrypted, or a link to nothing
        raise UnusableImageError(f"unreadable: {error}") from None
