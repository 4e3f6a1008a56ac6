"""Text as people's computers save it."""

from charset_normalizer import from_bytes

from facegender.errors import InputError, first_few

CODE_PAGES = ["utf_16", "utf_16_le", "utf_16_be", "gb18030", "big5", "cp1252", "cp1250"]


def decode(raw: bytes, encoding: str | None, what: str, pages: list[str] = CODE_PAGES) -> str:
    """UTF-8, or the given `encoding`, or else the one plausible reading. Two are refused."""
    for known in ["utf-8-sig"] * (b"\0" not in raw) + [encoding] * bool(encoding):
        try:
            return raw.decode(str(known))
        except UnicodeError:
            if known == encoding:
                raise InputError(f"encoding: {what} is not text in {encoding}") from None
    readings = {str(reading): reading.encoding for reading in from_bytes(raw, cp_isolation=pages)}
    if len(readings) != 1:
        raise InputError(
            f"{what} is not UTF-8, and its code page is not clear; name it with encoding=, such as "
            f"{first_few(readings.values() or pages[-4:])}"
        )
    return next(iter(readings))
