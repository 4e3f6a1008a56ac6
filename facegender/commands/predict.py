"""`facegender predict`."""

import sys
from collections import Counter
from pathlib import Path

from facegender.commands.progress import with_progress
from facegender.errors import InputError, first_few, plain
from facegender.model.answers_file import check_replaceable, write_answers
from facegender.model.format import load
from facegender.model.inputs import Named, named_inputs
from facegender.model.model import UNKNOWN, Result
from facegender.numerics.threads import blocks, stream
from facegender.reports.terminal import text_table


def run(
    model: Path,
    paths: list[str],
    out: Path | None,
    draw: Path | None,
    detector: str | None,
    false_accept: float | None,
    min_face: int | None,
    every: float,
) -> None:
    if out:
        check_replaceable(out)
    if not any(Path(path).exists() for path in paths):
        raise InputError(f"no such file or folder: {first_few(paths)}")
    inputs = named_inputs(paths)
    if not inputs:
        raise InputError(f"there are no images in {first_few(paths)}")
    if draw:
        from facegender.model.drawing import copy_paths, draw_copy

        copies = copy_paths([Path(str(named.picture)) for named in inputs], paths, draw)

    loaded, one_by_one = load(model, detector).accepting(false_accept), blocks(len(inputs), 1)
    results = loaded.predict_each(inputs, min_face, every)
    done = list(with_progress(results, one_by_one, "Predicting"))
    rows = [row for result in done for row in result.rows]
    if out:
        write_answers(out, rows, loaded.columns)
    else:
        shown = [c for c in loaded.columns if c != "time" or any(n.is_video for n in inputs)]
        cells = [[_short(getattr(row, column)) for column in shown] for row in rows]
        sys.stdout.write(text_table(shown, cells))
        sys.stdout.flush()
    if draw:
        work = zip((n.picture for n in inputs), (r.rows for r in done), copies, strict=True)
        list(with_progress(stream(lambda job: draw_copy(*job), work), one_by_one, "Drawing"))
    lines = _summary(inputs, done, min_face)
    if out:
        lines.append(f"Written to {out}")
    print(*map(plain, lines), sep="\n", file=sys.stdout if out else sys.stderr)


def _short(cell: object) -> object:
    return f"{cell:.3f}" if isinstance(cell, float) else cell


def _summary(inputs: list[Named], results: list[Result], min_face: int | None) -> list[str]:
    rows = [row for result in results for row in result.rows]
    labels = Counter(row.predicted for row in rows if row.predicted)
    others = Counter(row.status.partition(":")[0] for row in rows if not row.predicted)
    videos, labelled = sum(named.is_video for named in inputs), labels.total() - labels[UNKNOWN]
    read = _many(len(inputs) - videos, "image")
    if videos:
        read += f" and {_many(videos, 'video')}"
    lines = [
        f"{read}, {_many(labelled, 'face')} labelled, {_many(len(rows) - labelled, 'other row')}."
    ]
    if least := max(result.least_face for result in results):
        scope = "" if min_face else " (in the largest picture; --min-face changes it)"
        lines.append(f"The smallest face sought was {least} pixels{scope}.")
    if not labelled:
        reasons = Counter(row.status for row in rows).most_common()
        lines.append(f"No face got a label: {first_few((f'{r} ({n:,})' for r, n in reasons), 3)}.")
    elif others:
        lines.append(f"No label: {_counted(others)}.")
    if labels:
        lines.append(f"Labels: {_counted(labels)}.")
    return lines


def _many(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def _counted(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.most_common())
