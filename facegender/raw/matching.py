"""Matching the paths typed in a label table to the images that are there."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from functools import cached_property
from itertools import product
from pathlib import Path

from facegender.errors import InputError, first_few
from facegender.raw.vocabulary import SPLITS

IMAGE_NAME = re.compile(
    r"\.(jpe?g|png|gif|bmp|p[bgp]m|tiff?|webp|hei[cf]|avif|jp2)$", re.IGNORECASE
)
UPLOADED = re.compile(r"^.*/upload/\d+/[0-9a-f]{8}-")


class FileMatcher:
    """Forgives backslashes, letter case, the extension, and folders too many or too few."""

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
        for key, prefix in product(_spellings(_key(listed)), self._prefixes):
            if key.startswith(prefix):
                # After a prefix only a whole path counts: val/1.jpg is not train/1.jpg.
                for index in self._indexes[: 2 if prefix else None]:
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
        """Images by whole path, by that less its extension, then by each tail of either.

        Only the first counts for an image that a row names outright.
        """
        whole, stems, tails = defaultdict(list), defaultdict(list), defaultdict(list)
        named = {_key(name) for name in self._listed}
        for image in self._images:
            key = _key(image)
            whole[key].append(image)
            if key in named:
                continue
            stems[posixpath.splitext(key)[0]].append(image)
            parts = key.split("/")
            for start in range(1, len(parts)):
                tail = "/".join(parts[start:])
                for form in {tail, posixpath.splitext(tail)[0]}:
                    tails[form].append(image)
        return [whole, stems, tails]


def normal_path(listed: str) -> str:
    return posixpath.normpath(listed.replace("\\", "/"))


def _spellings(key: str) -> list[str]:
    """As listed, less its extension, and less what Label Studio puts before an uploaded name."""
    forms = [key, UPLOADED.sub("", key)]
    return list(dict.fromkeys([*forms, *(IMAGE_NAME.sub("", form) for form in forms)]))


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", normal_path(name)).casefold()
