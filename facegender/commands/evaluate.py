"""`facegender evaluate`: the pipeline's metrics and report, for a stored model on other data."""

from pathlib import Path

from facegender.commands.progress import with_progress
from facegender.errors import InputError
from facegender.model.format import is_ready, load
from facegender.pipeline.config import check_data_settings
from facegender.pipeline.evaluation import evaluate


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
    target, method = stored.target.name, stored.card["method"]
    name = f"{target}-{method}-{stored.card['fingerprint'][:6]}-on-{config.name}"
    out = out or Path(config.results, "evaluations", name)
    reports, mark = out / "reports", out / ".evaluation"
    if not mark.exists() and (reports.exists() or (out / "predictions").exists()):
        raise InputError(f"--out {out} holds other reports or predictions; name a new folder")
    out.mkdir(parents=True, exist_ok=True)
    mark.touch()

    evaluate(stored, None if is_ready(model) else model, config, out, with_progress)
    print(f"{(reports / 'summary.txt').read_text('utf-8')}\nReport: {reports / 'report.html'}")
