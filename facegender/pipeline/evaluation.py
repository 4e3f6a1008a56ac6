"""A stored model on other data: the workflow's own jobs, run in turn, with none that learns."""

from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from facegender.errors import InputError, first_few
from facegender.model.model import Model
from facegender.pipeline.config import Config
from facegender.pipeline.job import Job, Progress
from facegender.pipeline.survey import read_labels
from facegender.raw.source import Source

# Each job reads some of these files, by name, and writes others.
SCRATCH = {
    "unpacked": "unpacked",
    "images": "images.parquet",
    "manifest": "manifest.parquet",
    "crops": "crops.npy",
    "faces": "faces.parquet",
    "copies": "copies.parquet",
    "splits": "splits.parquet",
    "classifier": "classifier.npz",
}


def evaluate(
    model: Model, folder: Path | None, config: Config, out: Path, progress: Progress
) -> None:
    """Write `predictions/` and `reports/` in `out`. The ready model has no `folder`."""
    target, method = model.target.name, model.card["method"]
    notes = _checked_labels(model, config)
    figures, name = out / "reports" / "figures" / target, f"{method} on {config.name}"
    files: dict[str, Any] = {
        "models": [str(folder)] if folder else [],
        "predictions": str(out / "predictions" / target / f"{method}.parquet"),
        "metrics": str(out / "reports" / "metrics.parquet"),
        "page": str(out / "reports" / "report.html"),
    }

    def run(job: str, outputs: dict[str, Path] | None = None, **settings: Any) -> None:
        Job({"job": job, **settings}, files, files | (outputs or {}), out, progress=progress).run()

    with TemporaryDirectory(dir=out, prefix=".") as scratch:
        files |= {key: str(Path(scratch, file)) for key, file in SCRATCH.items()}
        run("index", images=config.images, encoding=config.encoding)
        run("manifest", sources=asdict(config.label_sources))
        shard = {"crops": Path(scratch, "part.npy"), "faces": Path(scratch, "part.parquet")}
        run("align", shard, detector=model.detector, code="", part=0, parts=1)
        Job({"job": "pack"}, {key: str(path) for key, path in shard.items()}, files).run()
        run("copies")
        run("apply", model=model, max_skipped=config.max_skipped)
        run("predict")
        run("metrics", methods=[(target, method)], notes=notes, keeps_history=False)
        run("figures", {"figures": figures / "results"}, target=target)
        run("learned", {"figures": figures / "learned"}, target=target)
        run("gallery", name=name, methods=[(target, method)])
        run("report", name=name, provenance=_provenance(model, folder, config))


def _checked_labels(model: Model, config: Config) -> list[str]:
    """Before any image is unpacked or read. Gives the notes on how they were read."""
    column = model.target.column
    files = Source(config.images, config.encoding).names()
    manifest, notes = read_labels(config, files, [model.target])
    if set(manifest.get(column, ())).isdisjoint(model.classes):
        raise InputError(
            f"no image has a {column} label that the model knows ({first_few(model.classes)})"
        )
    return notes


def _provenance(model: Model, folder: Path | None, config: Config) -> dict[str, Any]:
    data = ("images", "labels", "label_pattern", "gender_values")
    settings = {key: config.summary()[key] for key in data}
    settings |= {"detector": model.detector.kind, "trained on": model.card["settings"]["images"]}
    recipes = {model.card["method"]: model.recipe.to_json()} if folder else {}
    return {"settings": settings, "recipes": recipes}
