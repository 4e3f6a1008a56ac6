"""Figures of one target's results, drawn from the tables alone."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from facegender.files.storage import written
from facegender.learning.target import Target
from facegender.reports.canvas import panels, percent_tick, save, short
from facegender.reports.for_print import SCORES
from facegender.reports.groups import ALL
from facegender.reports.metrics import leader_of

MOST_COUNTED_CLASSES = 5  # whose cells have room for a number
MOST_NAMED_CLASSES = 15
MOST_DRAWN_CLASSES = 200


def write_figures(tables: dict[str, pd.DataFrame], target: Target, folder: Path) -> None:
    own = {
        name: table[table.target == target.name]
        for name, table in tables.items()
        if "target" in table
    }
    figures = {"accuracy": _accuracy(own["metrics"]), "confusion": _confusion(own["confusion"])}
    if len(own["reliability"]):
        figures["reliability"] = _reliability(own["reliability"])
        figures["coverage"] = _lines(
            own["coverage"], "coverage", "accuracy", "Faces answered, surest first", "Accuracy"
        )
    if target.has_strangers and len(own["cumulative_match"]):
        figures["cumulative_match"] = _lines(
            own["cumulative_match"], "rank", "rate", "Rank", "True person within this rank"
        )
    elif not target.has_strangers and len(own["roc"]):
        figures["roc"] = _roc(own["roc"])
    metrics, groups = own["metrics"], own["groups"]
    leader = leader_of(metrics)
    for number, (_, rows) in enumerate(
        groups[groups.method == leader].groupby("column", sort=False)
    ):
        figures[f"groups_{number}"] = _groups(rows)
    with written(folder) as scratch:
        for name, figure in figures.items():
            save(figure, scratch, name)


def _accuracy(metrics: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(1, 1, 4.4, 1.5 + 0.45 * len(metrics))
    for number, (name, columns) in enumerate(SCORES.items()):
        value, low, high = (metrics[column].to_numpy() for column in columns)
        y, spans = np.arange(len(metrics)) + 0.25 * number, np.abs([value - low, high - value])
        axes.errorbar(value, y - 0.125, xerr=spans, fmt="o", ms=4, lw=1.2, label=name)
    axes.set_yticks(range(len(metrics)), [short(method) for method in metrics.method])
    axes.set(xlabel="Share right, with 95% intervals", ylim=(len(metrics) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(percent_tick)
    figure.legend(loc="outside upper right", ncols=2)
    return figure


def _lines(
    table: pd.DataFrame, x: str, y: str, x_label: str, y_label: str, marker: str = ""
) -> Figure:
    figure, (axes,) = panels(1, 1, 4.4, 3.7)
    for method, rows in table.groupby("method", sort=False):
        axes.plot(
            rows[x],
            rows[y],
            marker=marker or "o" * (len(rows) == 1),
            markersize=4,
            label=short(method, 36),
        )
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.yaxis.set_major_formatter(percent_tick)
    if x == "rank":
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    else:
        axes.xaxis.set_major_formatter(percent_tick)
    axes.set_ylim(top=min(axes.get_ylim()[1], 1.005))
    figure.legend(loc="outside upper right", ncols=2)
    return figure


def _roc(table: pd.DataFrame) -> Figure:
    named = table.assign(method=table.method + table.auc.map(" (AUC {:.3f})".format))
    positive = short(table.positive.iloc[0])
    labels = f"Others called {positive}", f"Recall of {positive}"
    return _with_diagonal(_lines(named, "false_positive_rate", "true_positive_rate", *labels))


def _reliability(table: pd.DataFrame) -> Figure:
    return _with_diagonal(_lines(table, "confidence", "accuracy", "Confidence", "Accuracy", "o"))


def _with_diagonal(figure: Figure) -> Figure:
    axes = figure.axes[0]
    limits = min(axes.get_xlim()[0], axes.get_ylim()[0]), 1.005
    axes.plot(limits, limits, color="0.7", linestyle=":", zorder=0)
    axes.set(xlim=limits, ylim=limits)
    return figure


def _confusion(table: pd.DataFrame) -> Figure:
    classes = sorted({*table.truth, *table.predicted})[:MOST_DRAWN_CLASSES]
    are_counted = len(classes) <= MOST_COUNTED_CLASSES
    figure, axes = panels(table.method.nunique(), 2, 2.3, 2.1 if are_counted else 2.4)
    for panel, (method, rows) in zip(axes, table.groupby("method", sort=False), strict=True):
        drawn = rows[rows.truth.isin(classes) & rows.predicted.isin(classes)]
        counts = drawn.pivot_table("count", "truth", "predicted", aggfunc="sum")
        matrix = counts.reindex(index=classes, columns=classes).fillna(0).to_numpy(int)
        shares = matrix / np.maximum(matrix.sum(1, keepdims=True), 1)
        # With many classes a root makes the rare confusions visible.
        panel.imshow(
            shares if are_counted else shares**0.5,
            cmap="Blues",
            vmin=0,
            vmax=1,
            interpolation="none",
        )
        panel.set(title=method, xlabel="Predicted", ylabel="Label", xticks=[], yticks=[])
        panel.spines[:].set_visible(False)
        if len(classes) <= MOST_NAMED_CLASSES:
            names = [short(name, 10) for name in classes]
            panel.set_xticks(range(len(names)), names, rotation=90 if len(names) > 2 else 0)
            panel.set_yticks(range(len(names)), names)
            panel.tick_params(labelsize=9 if are_counted else 6, length=0)
        if are_counted:
            for (row, column), count in np.ndenumerate(matrix):
                colour = "white" if shares[row, column] > 0.55 else "black"
                panel.text(column, row, f"{count:,}", ha="center", va="center", color=colour)
    return figure


def _groups(table: pd.DataFrame) -> Figure:
    place = {group: number for number, group in enumerate(table.group.unique())}
    series = list(table.groupby("gender", sort=False))[:5]
    figure, (axes,) = panels(1, 1, 4.4, 1.3 + 0.33 * len(place))
    for number, (gender, rows) in enumerate(
        sorted(series, key=lambda pair: (pair[0] != ALL, pair[0]))
    ):
        y = rows.group.map(place) + (number - (len(series) - 1) / 2) * 0.7 / len(series)
        spans = np.maximum([rows.error_rate - rows.error_low, rows.error_high - rows.error_rate], 0)
        colour = "0.25" if gender == ALL else f"C{number}"
        axes.errorbar(
            rows.error_rate, y, xerr=spans, fmt="o", ms=3.5, lw=1, color=colour, label=short(gender)
        )
    axes.set_yticks(range(len(place)), [short(group) for group in place])
    axes.invert_yaxis()
    axes.set(
        xlabel=f"Error rate of {table.method.iloc[0]}, by {short(table.column.iloc[0])}",
        xlim=(0, None),
    )
    axes.xaxis.set_major_formatter(percent_tick)
    figure.legend(loc="outside upper right", ncols=3)
    return figure
