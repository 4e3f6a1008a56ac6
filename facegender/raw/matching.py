"""Matching the paths typed in a label table to the images that are there."""

import posixpath
import unicodedata
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from facegender.errors import InputError, first_few
from facegender.raw.vocabulary import SPLITS


class FileMatcher:
    """Forgives backslashes, letter case, a missing extension, and folders too many or too few."""

    def __init__(self, images: list[str], root: str | None, listed: list[str]) -> None:
        self._images = set(images)
        self._root = root
        self._listed = listed

    def match(self, listed: str, place: str) -> str | None:
        """The image that `listed` means, or None if there is none."""
        if listed in self._images:
            return listed
        if (plain := normal_path(listed)) in self._images:
            return plain
        key = _key(listed)
        for prefix in self._prefixes:
            if key.startswith(prefix):
                # After a prefix only a whole path counts: val/1.jpg is not train/1.jpg.
                for index in self._indexes[: 1 if prefix else None]:
                    found = index.get(key[len(prefix) :], [])
                    if len(found) > 1:
                        raise InputError(
                            f"labels: {place}: {listed} could be any of "
                            f"{first_few(sorted(found))}; give the path from the images folder"
                        )
                    if found:
                        return found[0]
        return None

    @cached_property
    def _prefixes(self) -> list[str]:
        """What may stand before a name: the images folder, or a folder that all rows share."""
        parts = _key(str(Path(self._root or "").absolute())).split("/") if self._root else []
        prefixes = ["/".join(parts[start:]) + "/" for start in range(len(parts))]
        shared = posixpath.commonprefix([_key(name) for name in self._listed]).split("/")[:-1]
        if (
            shared
            and parts
            and shared[-1] != parts[-1]
            and {shared[-1], parts[-1]} <= SPLITS.keys()
        ):
            shared.pop()  # the labels of one split, given for the images of another
        prefixes += ["/".join(shared[: end + 1]) + "/" for end in range(len(shared))]
        return ["", *prefixes]

    @cached_property
    def _indexes(self) -> list[dict[str, list[str]]]:
        """Images by whole path, then by each tail of it, with or without the extension.

        A tail does not count for an image that another row names outright.
        """
        whole, tails = defaultdict(list), defaultdict(list)
        named = {_key(name) for name in self._listed}
        for image in self._images:
            key = _key(image)
            whole[key].append(image)
            parts = key.split("/")
            for start in range(0 if key in named else len(parts)):
                tail = "/".join(parts[start:])
                for form in {tail, posixpath.splitext(tail)[0]}:
                    tails[form].append(image)
        return [whole, tails]


def normal_path(listed: str) -> str:
    return posixpath.normpath(listed.replace("\\", "/"))


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", normal_path(name)).casefold()
