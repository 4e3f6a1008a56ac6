"""The look of every figure, and saving it for the page (SVG) and for a paper (PDF)."""

import math
import warnings
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from facegender.errors import plain
from facegender.files.storage import written
from facegender.numerics.arrays import Array

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#555555"]
matplotlib.rcParams.update(
    {
        "axes.prop_cycle": cycler(color=COLOURS),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": 10,
        "font.size": 9,
        "legend.frameon": False,
        "pdf.fonttype": 42,
        "svg.fonttype": "none",
        "text.parse_math": False,  # a label with dollar signs stays text
    }
)


def panels(count: int, columns: int, width: float, height: float) -> tuple[Figure, list[Axes]]:
    """A figure of `count` panels, each about `width` x `height` inches."""
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    figure = Figure(figsize=(columns * width, rows * height), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, number + 1) for number in range(count)]


def pictures(images: dict[str, Array], columns: int = 4, colours: str = "gray") -> Figure:
    """Titled images in a grid."""
    figure, axes = panels(len(images), columns, 4.6 / max(min(columns, len(images)), 3), 1.5)
    for panel, (title, image) in zip(axes, images.items(), strict=True):
        panel.imshow(image, cmap=colours, interpolation="none")
        panel.set_title(title, fontsize=7.5)
        panel.set_axis_off()
    return figure


def short(label: object, limit: int = 24) -> str:
    text = plain(label)
    return text if len(text) <= limit else text[: limit - 1] + "…"


def percent_tick(share: float, _place: float) -> str:
    return f"{100 * share:.4g}%"


def save(figure: Figure, folder: Path, name: str) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a browser has the fonts for the SVG
        for kind in ("svg", "pdf"):
            with written(folder / f"{name}.{kind}") as scratch:
                figure.savefig(scratch, format=kind)
            figure.set_layout_engine("none")  # laid out once
