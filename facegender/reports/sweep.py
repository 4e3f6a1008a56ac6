"""The curves and the summary of a sweep."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from facegender.learning.target import Target
from facegender.reports.canvas import panels, short
from facegender.reports.terminal import text_table

CHOSEN = "best point, chosen on test data"
MEASURES = {"accuracy": "Accuracy", "balanced_accuracy": "Balanced accuracy"}


def sweep_figure(table: pd.DataFrame, varied: list[str], title: str) -> Figure:
    """The first varied setting runs along x, and each combination of the others is a curve."""
    x, *others = varied
    places = {value: place for place, value in enumerate(table[x].unique())}
    views = [
        (target, measure)
        for target in map(Target.named, table.target.unique())
        for measure in (["accuracy"] if target.has_strangers else MEASURES)
    ]
    figure, axes = panels(len(views), 3, 4.2, 3.8)
    legend = {}
    for panel, (target, measure) in zip(axes, views, strict=True):
        own = table[table.target == target.name]
        for key, rows in own.groupby(others, sort=False) if others else [((), own)]:
            parts = [
                v if n == "variant" else f"{n.rpartition('.')[2]} {v}"
                for n, v in zip(others, key, strict=True)
            ]
            label = short(", ".join(map(str, parts)) or title, 40)
            (legend[label],) = panel.plot(rows[x].map(places), rows[measure], marker="o", ms=4)
        best = own[own.best_on_test]
        (legend[CHOSEN],) = panel.plot(
            best[x].map(places), best[measure], "ko", ms=10, fillstyle="none"
        )
        if measure == "accuracy" and not target.has_strangers:
            legend["majority baseline"] = panel.axhline(
                own.majority_baseline.iloc[0], color="0.6", ls=":"
            )
        leaking = ", leaking" if own.protocol.str.contains("leaking").any() else ""
        panel.set(title=f"{title}: {target.name}{leaking}", xlabel=x, ylabel=MEASURES[measure])
        panel.set_xticks(range(len(places)), [short(value, 12) for value in places])
        panel.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(
        legend.values(), legend, loc="outside lower center", ncols=2 if len(views) == 1 else 3
    )
    return figure


def sweep_summary(table: pd.DataFrame, varied: list[str], title: str) -> str:
    rows = [
        [
            row["target"],
            *(row[name] for name in varied),
            *(f"{row[m]:.1%}" for m in MEASURES),
            CHOSEN if row["best_on_test"] else "",
        ]
        for row in table.to_dict("records")
    ]
    leaking = " (leaking)" if table.protocol.str.contains("leaking").any() else ""
    return f"{title}{leaking}\n" + text_table(["target", *varied, "accuracy", "balanced", ""], rows)
