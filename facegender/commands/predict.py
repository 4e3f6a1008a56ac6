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
    model: Path,
    paths: list[str],
    out: Path | None,
    draw: Path | None,
    detector: str | None,
    false_accept: float | None,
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

    loaded = load(model, detector).accepting(false_accept)
    photos = list(with_progress(loaded.predict_each(sources), len(sources), "Predicting"))
    rows = [row for photo in photos for row in photo]
    if out is None:
        cells = (row[: len(loaded.columns)] for row in rows)
        shown = [[f"{c:.3f}" if isinstance(c, float) else c for c in row] for row in cells]
        sys.stdout.write(text_table(loaded.columns, shown))
    else:
        _write(rows, loaded.columns, out)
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


def _write(rows: list[Prediction], columns: tuple[str, ...], out: Path) -> None:
    if out.suffix.lower() == ".csv":
        write_csv(out, columns, (row[: len(columns)] for row in rows))
    else:
        from facegender.files.storage import written
        from facegender.model.model import as_frame

        with written(out) as scratch:
            as_frame(rows, columns).to_parquet(scratch)
