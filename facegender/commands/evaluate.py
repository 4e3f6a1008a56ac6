"""`facegender evaluate`: the pipeline's metrics and report, for a stored model on other data."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from facegender.commands.progress import with_progress
from facegender.errors import InputError, first_few
from facegender.faces.align import crop_digest
from facegender.files.storage import written
from facegender.learning.outcomes import outcomes
from facegender.learning.protocol import LABEL_COLUMN
from facegender.model.format import load
from facegender.model.model import Model
from facegender.numerics.arrays import Array
from facegender.pipeline.config import Config, check_data_settings
from facegender.raw.losses import refuse_large_loss
from facegender.raw.manifest import manifest_columns
from facegender.raw.source import Indexed, Source
from facegender.reports.analysis import read_analysis, write_analysis
from facegender.reports.figures import write_figures
from facegender.reports.gallery import write_gallery
from facegender.reports.learned import write_learned
from facegender.reports.pages import write_report
from facegender.reports.study import Result, Study


def run(
    model: Path,
    images: str,
    labels: list[str],
    label_pattern: str | None,
    gender_values: list[str],
    max_skipped: float,
    out: Path | None,
    detector: str | None,
) -> None:
    if not all("=" in pair for pair in gender_values):
        raise InputError("--gender-values takes pairs, as in 0=male 1=female")
    config = check_data_settings(
        {
            "images": images,
            "labels": labels,
            "label_pattern": label_pattern,
            "gender_values": dict(pair.split("=", 1) for pair in gender_values),
            "max_skipped": max_skipped,
        }
    )
    stored = load(model, detector)
    target, method = stored.target, stored.card["method"]
    name = f"{target}-{method}-{stored.card['fingerprint'][:6]}-on-{config.name}"
    out = out or Path(config.results, "evaluations", name)
    reports, mark = out / "reports", out / ".evaluation"
    if not mark.exists() and (reports.exists() or (out / "predictions").exists()):
        raise InputError(f"--out {out} holds other reports or predictions; name a new folder")
    out.mkdir(parents=True, exist_ok=True)
    mark.touch()

    with TemporaryDirectory(dir=out, prefix=".") as unpacked:
        source = Source(config.images, str(out))
        source.names()  # refuses an empty or oversized source before anything is unpacked
        index = source.index(Path(unpacked))
        paths = {entry.file: Path(unpacked, entry.path) for entry in index}
        study = _study(stored, model, config, index, paths)
        predictions = study.results[0].predictions
        with written(out / "predictions" / target / f"{method}.parquet") as scratch:
            predictions.to_parquet(scratch)
        write_analysis(study, reports)
        tables = read_analysis(reports)
        write_figures(tables, target, reports / "figures" / target / "results")
        write_learned([model], {}, reports / "figures" / target / "learned")
        write_gallery(
            reports,
            name,
            {(target, method): predictions},
            lambda file: next(stored.detector.crops(paths[file])).crop,
        )
    settings = {
        key: config.summary()[key] for key in ("images", "labels", "label_pattern", "gender_values")
    }
    settings |= {"detector": stored.detector.kind, "trained on": stored.card["settings"]["images"]}
    provenance = {"settings": settings, "recipes": {method: stored.recipe.to_json()}}
    write_report(reports, tables, f"{method} on {config.name}", provenance)
    print(f"{(reports / 'summary.txt').read_text('utf-8')}\nReport: {reports / 'report.html'}")


def _study(
    model: Model, folder: Path, config: Config, index: list[Indexed], paths: dict[str, Path]
) -> Study:
    images = {name: [getattr(entry, name) for entry in index] for name in Indexed._fields}
    labels = config.label_sources.read(list(paths))
    manifest = pd.DataFrame(manifest_columns(images, labels), dtype=str).set_index("file")
    column = LABEL_COLUMN[model.target]
    truth = manifest[column].dropna()
    if not truth.isin(model.classes).any():
        raise InputError(
            f"no image has a {column} label that the model knows ({first_few(model.classes)})"
        )
    left_out = dict.fromkeys(manifest.index[manifest[column].isna()], f"no {column} label")
    left_out |= dict.fromkeys(
        truth.index[~truth.isin(model.classes)], "the model does not have this label"
    )
    wanted = manifest[~manifest.index.isin(list(left_out))]

    problems = {str(file): reason for file, reason in wanted.problem.dropna().items()}
    refuse_large_loss(problems, len(wanted), config.max_skipped)
    pixels, scores = _score(
        model, {file: paths[file] for file in wanted.index[wanted.problem.isna()]}, problems
    )
    refuse_large_loss(problems, len(wanted), config.max_skipped)
    if not pixels:
        raise InputError("no labelled image has a usable face")

    tested = manifest.loc[list(pixels)]
    answers = outcomes(
        model.decision, np.array(scores), np.array([model.classes.index(c) for c in tested[column]])
    )
    answers["predicted"] = np.array(model.classes)[answers["predicted"]]
    predictions = (
        tested[["subject"]].reset_index().assign(fold=0, truth=tested[column].to_numpy(), **answers)
    )

    notes = []
    if seen := np.isin(np.array(list(pixels.values()), "S16"), model.trained_on).sum():
        notes.append(
            f"{seen:,} of these images were in the model's training data, which "
            "inflates every figure."
        )
    protocol = f"other data than the model's own ({model.card['settings']['images']})"
    if seen:
        protocol = "images that include the model's training data (leaking)"
    manifest = manifest.assign(
        problem=manifest.problem.fillna(pd.Series(problems, dtype=str)), _pixels=pd.Series(pixels)
    )
    result = Result(model.target, model.card["method"], predictions, folder, model.card, protocol)
    return Study(manifest.reset_index(), {model.target: left_out}, [result], notes)


def _score(
    model: Model, paths: dict[str, Path], problems: dict[str, str]
) -> tuple[dict[str, str], list[Array]]:
    """The crop digests and scores of the main faces. Images that have none join `problems`."""
    pixels, scores = {}, []
    photos = with_progress(
        model.score_photos(list(paths.values()), most=1), len(paths), "Evaluating"
    )
    for file, faces in zip(paths, photos, strict=True):
        if isinstance(faces, str):
            problems[file] = faces
        else:
            pixels[file] = crop_digest(faces[0].aligned.crop)
            scores.append(faces[0].scores)
    return pixels, scores
