"""`facegender predict`."""

import sys
from pathlib import Path

from facegender.commands.progress import with_progress
from facegender.errors import InputError, first_few
from facegender.files.spreadsheet import write_csv
from facegender.model.format import load
from facegender.model.model import Prediction, named_sources
from facegender.reports.terminal import text_table


def run(
    model: Path, paths: list[str], out: Path | None, draw: Path | None, detector: str | None
) -> None:
    if out and out.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"--out {out} must end in .csv or .parquet")
    if not any(Path(path).exists() for path in paths):
        raise InputError(f"no such file or folder: {first_few(paths)}")
    sources = named_sources(paths)
    if not sources:
        raise InputError(f"there are no images in {first_few(paths)}")
    if draw:
        from facegender.model.drawing import copy_paths

        copies = copy_paths([Path(str(source)) for _, source in sources], paths, draw)

    photos = list(
        with_progress(load(model, detector).predict_each(sources), len(sources), "Predicting")
    )
    rows = [row for photo in photos for row in photo]
    if out is None:
        shown = [
            (*row[:-2], row.confidence and f"{row.confidence:.3f}", row.status) for row in rows
        ]
        sys.stdout.write(text_table(Prediction._fields, shown))
    else:
        _write(rows, out)
        labelled = sum(row.status == "ok" for row in rows)
        print(
            f"{len(sources):,} images, {labelled:,} faces labelled, "
            f"{len(rows) - labelled:,} other rows: {out}"
        )
    if draw:
        from facegender.model.drawing import draw_copy
        from facegender.numerics.threads import stream

        work = [
            (source, photo, copy)
            for (_, source), photo, copy in zip(sources, photos, copies, strict=True)
        ]
        list(with_progress(stream(lambda job: draw_copy(*job), work), len(work), "Drawing"))


def _write(rows: list[Prediction], out: Path) -> None:
    if out.suffix.lower() == ".csv":
        write_csv(out, Prediction._fields, rows)
    else:
        from facegender.files.storage import written
        from facegender.model.model import as_frame

        with written(out) as scratch:
            as_frame(rows).to_parquet(scratch)
