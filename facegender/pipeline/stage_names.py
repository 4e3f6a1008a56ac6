"""Names for stage files that a person can read, such as `lbp-grid5-of-size62-crop0.6-<digest>`."""

import re
from dataclasses import fields

from facegender.numerics.step import Step

LONGEST = 70
ALWAYS_NAMED = ("size", "grid", "cell", "outputs")


def stage_key(step: Step, sources: list[tuple[str, str]], digest: str) -> str:
    """`sources` has each one's step and key. The step's own name is put before it by its rule."""
    usual = type(step)()
    words = [
        _words(field.name, value)
        for field in fields(step)
        if (value := getattr(step, field.name)) != getattr(usual, field.name)
        or field.name in ALWAYS_NAMED
    ]
    if len(sources) == 1:
        ((name, key),) = sources
        own = re.split(r"\bof\b", key.removesuffix(key[-len(digest) :]))[0]
        words += ["of", *[name] * (name != "preprocess"), own]
    elif sources:
        words += ["of", "+".join(name for name, _ in sources)]
    text = re.sub(r"[^a-z0-9.+_]+", "-", "-".join(words).lower())
    return f"{text[:LONGEST].strip('-.')}-{digest}".lstrip("-")


def _words(option: str, value: object) -> str:
    if isinstance(value, bool):
        return option if value else f"no_{option}"
    if isinstance(value, int | float):
        return f"{option}{value:g}"
    if isinstance(value, list):
        names = "+".join(f"{each:g}" if isinstance(each, float) else str(each) for each in value)
        return names if option == "outputs" else option + names
    return f"{option}_{str(value).rpartition('/')[2]}"
