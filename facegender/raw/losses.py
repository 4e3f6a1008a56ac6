"""Telling a few bad images from a fault in the whole set."""

from collections import Counter

from facegender.errors import InputError

MISSING = "missing: listed in the labels, but not among the images"
LIKELY_CAUSES = {
    "missing": "the file column must hold paths from the images folder",
    "no face found": "for photos already cropped to the face, set detector=none",
    "unreadable": "the files may be damaged, half downloaded, or not images",
}


def refuse_large_loss(problems: dict[str, str], total: int, max_skipped: float) -> None:
    """`problems` has a reason for each unusable one of `total` labelled images."""
    if len(problems) <= max_skipped * total:
        return
    kind, count = Counter(reason.partition(":")[0] for reason in problems.values()).most_common(1)[
        0
    ]
    example = next(file for file, reason in problems.items() if reason.startswith(kind))
    cause = LIKELY_CAUSES.get(kind, problems[example])
    raise InputError(
        f"{len(problems):,} of {total:,} labelled images would be skipped ({kind}: {count:,}, such "
        f"as {example}); {cause}. To go on without them, raise max_skipped."
    )
