"""Faults that the user can put right, reported in one line and with no traceback."""

from collections.abc import Iterable


class InputError(ValueError):
    """Settings, labels, images or a model that cannot be used. The message names the cause."""

    def __str__(self) -> str:
        return plain(super().__str__())


class UnusableImageError(InputError):
    """One image that cannot be used. It is listed with this reason, and the work goes on."""


class ConflictError(InputError):
    """Two things that the user asked for and that cannot both be done. Neither may be dropped."""


def first_few(items: Iterable[object], limit: int = 5) -> str:
    """The start of a list, for a message that must stay on one line."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest


def plain(value: object) -> str:
    """Control characters are spelled out, so that a file name cannot steer the terminal."""
    text = "" if value is None else str(value)
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
