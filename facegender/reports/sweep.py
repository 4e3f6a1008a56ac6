"""The curves and the summary of a sweep."""

from textwrap import fill

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.transforms import offset_copy

from facegender.errors import plain
from facegender.learning.target import Target
from facegender.reports.canvas import panels, percent_tick, short
from facegender.reports.for_print import SCORES
from facegender.reports.terminal import text_table

CHOSEN = "best point, chosen on test data"
WORDS = {
    "train_size": "Training images",
    "train_per_subject": "Training images a person",
    "lbp.grid": "LBP blocks a side",
    "grid": "Cells a side",
    "components": "Principal components",
    "penalty": "Penalty λ",
    "cost": "Cost C",
    "gamma": "Kernel parameter γ",
    "size": "Image size in pixels",
    "crop": "Share of the crop kept",
    "equalise": "Equalisation",
    "cell": "Pixels a cell",
    "bins": "Gradient directions",
}


def in_words(key: str) -> str:
    """A varied setting, for an axis or a column's head."""
    option = key.rpartition(".")[2]
    words = WORDS.get(".".join(key.split(".")[-2:])) or WORDS.get(option)
    return words or option.replace("_", " ").capitalize()


def sweep_figure(table: pd.DataFrame, varied: list[str], title: str) -> Figure:
    """The first varied setting runs along x, and each combination of the others is a curve."""
    x, *others = varied
    is_number, values = pd.api.types.is_numeric_dtype(table[x]), table[x].unique()
    places = {value: value if is_number else place for place, value in enumerate(values)}
    views = [
        (target, name)
        for target in map(Target.named, table.target.unique())
        for name in list(SCORES)[: 1 if target.has_strangers else None]
    ]
    figure, axes = panels(len(views), 3, 4.2, 3.8)
    legend = {}
    for panel, (target, name) in zip(axes, views, strict=True):
        own, (measure, low, high) = table[table.target == target.name], SCORES[name]
        curves = list(own.groupby(others, sort=False)) if others else [((), own)]
        for number, (key, rows) in enumerate(curves):
            parts = [
                v if n == "variant" else f"{in_words(n)}: {v}"
                for n, v in zip(others, key, strict=True)
            ]
            rows = rows.assign(place=rows[x].map(places)).sort_values("place")
            (line,) = panel.plot(rows.place, rows[measure], marker="o", ms=4)
            bars = panel.vlines(rows.place, rows[low], rows[high], line.get_color(), alpha=0.5)
            aside = 2.5 * (number - (len(curves) - 1) / 2)  # points, so that none hides another
            bars.set_transform(offset_copy(panel.transData, figure, aside, units="points"))
            legend[fill(plain(", ".join(map(str, parts)) or name), 40)] = line
        best = own[own.best_on_test]
        (legend[CHOSEN],) = panel.plot(
            best[x].map(places), best[measure], "ko", ms=10, fillstyle="none"
        )
        if measure == "accuracy" and not target.has_strangers:
            baseline = own.majority_baseline.iloc[0]
            legend["majority baseline"] = panel.axhline(baseline, color="0.6", ls=":")
        leaking = ", leaking" if own.protocol.str.contains("leaking").any() else ""
        panel.set(xlabel=in_words(x), ylabel=f"{name}, with 95% intervals")
        panel.set_title(f"{title.replace('_', ' ')}: {target.name}{leaking}")
        if is_number and 0 < 20 * values.min() <= values.max():
            panel.set_xscale("log")
            panel.minorticks_off()
        if not is_number or len(values) <= 10:
            ticks = [f"{v:,g}" if is_number else short(v, 12) for v in values]
            panel.set_xticks(list(places.values()), ticks)
        panel.yaxis.set_major_formatter(percent_tick)
    columns = 2 if len(views) == 1 else 3
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=columns)
    return figure


def sweep_summary(table: pd.DataFrame, varied: list[str], title: str) -> str:
    rows = [
        [
            row["target"],
            *(row[name] for name in varied),
            *(f"{row[m]:.1%}" for m, *_ in SCORES.values()),
            CHOSEN if row["best_on_test"] else "",
        ]
        for row in table.to_dict("records")
    ]
    leaking = " (leaking)" if table.protocol.str.contains("leaking").any() else ""
    return f"{title}{leaking}\n" + text_table(["target", *varied, "accuracy", "balanced", ""], rows)
