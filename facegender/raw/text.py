"""Text as people's computers save it."""

import re
from contextlib import suppress

from charset_normalizer import from_bytes

from facegender.errors import InputError, first_few

CODE_PAGES = ["gb18030", "big5", "cp1252", "cp1250"]
UTF_16 = ["utf_16", "utf_16_le", "utf_16_be"]


def decode(raw: bytes, encoding: str | None, what: str, pages: list[str] = CODE_PAGES) -> str:
    """UTF-8, or the given `encoding`, or else the one plausible reading. Two are refused."""
    is_wide = b"\0" in raw
    if not is_wide:
        with suppress(UnicodeError):
            return raw.decode("utf-8-sig")
    if encoding:
        try:
            return raw.decode(encoding)
        except UnicodeError:
            raise InputError(f"encoding: {what} is not text in {encoding}") from None
    # Among a table's many plain cells, a few garbled ones would pass as plausible.
    odd_words = b" ".join(word for word in re.split(rb"[\s,;]", raw) if not word.isascii())
    found = from_bytes(raw if is_wide else odd_words, cp_isolation=UTF_16 if is_wide else pages)
    readings = {str(reading): reading.encoding for reading in found}
    if len(readings) != 1:
        raise InputError(
            f"{what} is not UTF-8, and its code page is not clear; name it with encoding=, such as "
            f"{first_few(readings.values() or pages)}"
        )
    return raw.decode(*readings.values())
