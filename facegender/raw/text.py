"""Text as people's computers save it."""

from charset_normalizer import from_bytes

CODE_PAGES = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "gb18030", "big5", "cp1252"]


def decode(raw: bytes) -> str | None:
    """The text, or None if the bytes are not text."""
    match = from_bytes(raw, cp_isolation=CODE_PAGES, threshold=1, preemptive_behaviour=False).best()
    return None if match is None else str(match)
