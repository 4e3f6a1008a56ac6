"""`facegender evaluate`: the pipeline's report, for a model on other data or for given answers."""

from dataclasses import asdict
from pathlib import Path

from facegender.commands.progress import with_progress
from facegender.errors import InputError, plain
from facegender.files.digests import digest
from facegender.model.format import is_ready, load
from facegender.pipeline.config import check_data_settings
from facegender.pipeline.evaluation import evaluate
from facegender.pipeline.given_answers import evaluate_answers
from facegender.raw.listing import EVALUATION


def run(
    subjects: list[Path],
    images: str | None,
    target: str | None,
    labels: list[str],
    label_pattern: str | None,
    gender_values: list[str],
    columns: list[str],
    encoding: str | None,
    max_skipped: float,
    out: Path | None,
    detector: str | None,
) -> None:
    config = check_data_settings(
        {
            "images": images,
            "targets": target,
            "labels": labels,
            "label_pattern": label_pattern,
            "gender_values": _pairs(gender_values, "--gender-values", "0=male 1=female"),
            "columns": _pairs(columns, "--columns", "file=photo gender=label"),
            "encoding": encoding,
            "max_skipped": max_skipped,
        }
    )
    data, first = asdict(config.label_sources), subjects[0]
    if all(path.is_file() for path in subjects):
        if images or detector:
            raise InputError("tables of answers are judged with no --images and no --detector")
        which = digest([[str(path.resolve()) for path in subjects], data, target])
        out = _claimed(out or Path(config.results, "evaluations", f"{first.stem}-{which[:6]}"))
        evaluate_answers(subjects, config, out)
    elif missing := [path for path in subjects if not path.exists() and not is_ready(path)]:
        raise InputError(f"there is no model folder or table at {missing[0]}")
    elif len(subjects) > 1:
        raise InputError("evaluate takes one model, or any number of tables")
    else:
        model = load(first, detector)
        if images is None:
            raise InputError("a model needs --images to be tested on")
        if config.targets and config.targets != [model.target.name]:
            raise InputError(f"--target {target}: this model predicts {model.target.name}")
        which = digest([model.card, model.detector.kind, data])
        name = f"{model.target.name}-{model.card['method']}-on-{config.name}-{which[:6]}"
        out = _claimed(out or Path(config.results, "evaluations", name))
        evaluate(model, None if is_ready(first) else first, config, out, with_progress)
    print((out / "reports" / "summary.txt").read_text("utf-8"), end="")
    print(plain(f"Report: {out / 'reports' / 'report.html'}"))


def _pairs(arguments: list[str], option: str, example: str) -> dict[str, str]:
    if not all("=" in pair for pair in arguments):
        raise InputError(f"{option} takes pairs, as in {example}")
    return dict(pair.split("=", 1) for pair in arguments)


def _claimed(out: Path) -> Path:
    if out.is_file():
        raise InputError(f"--out {out} is a file; name a folder")
    mark = out / EVALUATION
    if not mark.exists() and any((out / name).exists() for name in ("reports", "predictions")):
        raise InputError(f"--out {out} holds other reports or predictions; name a new folder")
    out.mkdir(parents=True, exist_ok=True)
    mark.touch()
    return out
