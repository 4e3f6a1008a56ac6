"""Turning pydantic's findings into one line that names the setting."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from facegender.errors import InputError

_adapter = cache(TypeAdapter)


def checked(kind: Any, value: object, where: str = "") -> Any:
    """`value` as an instance of `kind`. `where` is its dotted place in the config."""
    try:
        return _adapter(kind).validate_python(value)
    except ValidationError as error:
        problem = error.errors()[0]
        # Pydantic's path also names the members of a union, which are no part of the config.
        path, node = [where] if where else [], value
        for part in problem["loc"]:
            if (isinstance(node, dict) and part in node) or problem["type"] == "missing":
                path.append(str(part))
                node = node.get(part) if isinstance(node, dict) else None
        place = ".".join(path)
        if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
            raise unknown_key(place, getattr(kind, "__dataclass_fields__", ())) from None
        message = problem["msg"].removeprefix("Value error, ")
        got = "" if isinstance(node, dict | None) else f" (got {node!r})"
        raise InputError(f"{place or 'config'}: {message}{got}") from None


def unknown_key(place: str, known: Collection[str]) -> InputError:
    close = get_close_matches(re.split("[. ]", place)[-1], list(known), n=1)
    names = ", ".join(name for name in known if not name.startswith("_"))
    hint = f"did you mean {close[0]}?" if close else f"known: {names or 'none'}"
    return InputError(f"{place}: unknown name; {hint}")
