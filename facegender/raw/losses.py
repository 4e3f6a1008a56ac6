"""Telling a few bad images from a fault in the whole set."""

from collections import Counter

from facegender.errors import InputError
from facegender.raw.manifest import Manifest

LIKELY_CAUSES = {
    "missing": "the file column must hold paths from the images folder",
    "no face found": "for photos already cropped to the face, set detector=none",
    "unreadable": "the files may be damaged, half downloaded, or not images",
}


def refuse_large_loss(manifest: Manifest, columns: list[str], max_skipped: float) -> None:
    """Of the images with a label in any of `columns`, too many may have a `problem`."""
    labels = [manifest[column] for column in columns if column in manifest]
    rows = zip(manifest["file"], manifest["problem"], *labels, strict=True)
    labelled = {file: problem for file, problem, *cells in rows if any(cells)}
    problems, total = {file: why for file, why in labelled.items() if why}, len(labelled)
    if len(problems) <= max_skipped * total:
        return
    kinds = Counter(reason.partition(":")[0] for reason in problems.values())
    ((kind, count),) = kinds.most_common(1)
    example = next(file for file, reason in problems.items() if reason.startswith(kind))
    cause = LIKELY_CAUSES.get(kind, problems[example])
    real = [f for f, why in zip(manifest["file"], manifest["problem"], strict=True) if not why]
    if kind == "missing" and real:
        cause += f", such as {real[0]}, or build them with columns='{{file: TEMPLATE}}'"
    raise InputError(
        f"{len(problems):,} of {total:,} labelled images would be skipped ({kind}: {count:,}, such "
        f"as {example}); {cause}. To go on without them, raise max_skipped."
    )
