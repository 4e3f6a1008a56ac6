"""The two HTML pages. Each is one file that loads nothing from elsewhere."""

import base64
import json
import math
import platform
from importlib.metadata import version
from pathlib import Path

import cv2
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from facegender import __version__
from facegender.files.storage import write_text
from facegender.learning.recipe import Json
from facegender.learning.target import Target
from facegender.reports.terminal import percent

LIBRARIES = (
    "snakemake",
    "numpy",
    "scipy",
    "onnxruntime",
    "pillow",
    "scikit-learn",
)
PRIVATE = "private"  # the folder of figures that only the gallery shows
CAPTIONS = {
    "accuracy": "Accuracy and balanced accuracy.",
    "confusion": "Confusion matrices. Colour is the share of each row.",
    "roc": "ROC curves, from the scores of all folds.",
    "cumulative_match": "Cumulative match curves.",
    "reliability": "Reliability. On the dotted line, confidence is the probability of being right.",
    "coverage": "Accuracy when the least confident faces are left out.",
    "mean_faces": "Mean faces.",
    "eigenfaces": "The first eigenfaces.",
    "directions": "Discriminant directions, as images.",
    "block_weights": "Weight on each LBP block of the face: yellow is most. "
    "For a kernel machine, that of its support samples summed with their coefficients.",
}


def write_report(
    folder: Path,
    tables: dict[str, pd.DataFrame],
    name: str,
    provenance: Json,
    sweeps: dict[str, list[Path]],
) -> None:
    """`report.html`, from the tables and from the figures under `folder`.

    `sweeps` has the tables of those to show, by section.
    """

    def rows(table: str, **where: str) -> list[Json]:
        frame = tables[table]
        for column, value in where.items():
            frame = frame[frame[column] == value]
        return [{str(k): v for k, v in row.items()} for row in frame.to_dict("records")]

    chosen = tables["chosen"]
    names = chosen.step + " " + chosen.option + (" (" + chosen.branch + ")").fillna("")
    tables = tables | {"chosen": chosen.assign(name=names)}
    versions = {"facegender": __version__, "Python": platform.python_version()}
    render(
        "report.html",
        folder / "report.html",
        name=name,
        targets=list(tables["metrics"].target.unique()),
        rows=rows,
        has_strangers=lambda target: Target.named(target).has_strangers,
        figures=lambda target, kind: figures_in(folder / "figures" / target / kind),
        sweeps={section: list(map(_sweep, paths)) for section, paths in sweeps.items() if paths},
        settings=provenance["settings"],
        recipes={key: json.dumps(recipe) for key, recipe in provenance["recipes"].items()},
        versions=versions
        | {"OpenCV": cv2.__version__}
        | {library: version(library) for library in LIBRARIES},
    )


def _sweep(path: Path) -> Json:
    table = pd.read_parquet(path)
    varied = list(table.columns)[: list(table.columns).index("accuracy")]
    return {
        "name": path.stem,
        "figure": data_uri("image/svg+xml", path.with_suffix(".svg").read_bytes()),
        "varied": varied,
        "rows": table.to_dict("records"),
    }


def render(template: str, path: Path, **values: object) -> None:
    pages = Environment(
        loader=PackageLoader("facegender.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["percent"] = percent
    pages.filters["measure"] = lambda value, form: "" if math.isnan(value) else form.format(value)
    pages.filters["number"] = "{:,}".format
    write_text(path, pages.get_template(template).render(captions=CAPTIONS, **values))


def figures_in(folder: Path) -> dict[str, str]:
    return {svg.stem: data_uri("image/svg+xml", svg.read_bytes()) for svg in folder.glob("*.svg")}


def data_uri(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
