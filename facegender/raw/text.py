"""Text as people's computers save it."""

from collections.abc import Collection

from charset_normalizer import from_bytes

CODE_PAGES = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "gb18030", "big5", "cp1252"]


def decode(raw: bytes, expected: Collection[str] = ()) -> str:
    """The likeliest reading that has the most `expected` characters; empty if there is none.

    A table has too little prose to tell code pages apart, but its words and files are known.
    """
    readings = from_bytes(raw, cp_isolation=CODE_PAGES, threshold=1, preemptive_behaviour=False)
    return max(
        map(str, readings), key=lambda text: len(set(text).intersection(expected)), default=""
    )
