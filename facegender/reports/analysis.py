"""From a study to its tables: everything that the figures and the pages then only display."""

from pathlib import Path

import pandas as pd

from facegender.errors import plain
from facegender.files.digests import digest
from facegender.files.spreadsheet import write_csv
from facegender.files.storage import write_text, written
from facegender.reports.audit import (
    audit,
    balance_table,
    describe_copies,
    duplicates_table,
    skipped_images,
)
from facegender.reports.caveats import caveats
from facegender.reports.curves import CURVES
from facegender.reports.for_print import write_as_csv, write_as_latex
from facegender.reports.gaps import gaps_table, worst_gap
from facegender.reports.groups import groups_table, worst_groups
from facegender.reports.metrics import (
    NAMING,
    Cards,
    chosen_table,
    comparisons_table,
    leader_of,
    metrics_table,
    verdict,
)
from facegender.reports.study import Study
from facegender.reports.suspects import suspects_table
from facegender.reports.terminal import percent, text_table


def write_analysis(study: Study, cards: Cards, notes: list[str], folder: Path) -> pd.DataFrame:
    """Write the metrics, the summary, the lists of images and `tables/`. Gives the metrics."""
    metrics = metrics_table(study, cards)
    skipped = skipped_images(study)
    tables = {
        "comparisons": comparisons_table(study, metrics),
        "groups": groups_table(study),
        "chosen": chosen_table(cards),
        "gaps": gaps_table(study),
        "suspect_labels": pd.concat(
            suspects_table(trial, leader_of(metrics[metrics.target == trial.target.name]))
            for trial in study.trials
        ).reset_index(drop=True),
        "balance": balance_table(study),
        "duplicates": duplicates_table(study),
    }
    for name, curve in CURVES.items():
        parts = [
            curve(tested).assign(target=trial.target.name, method=method)
            for trial in study.trials
            for method, tested in trial.tested.items()
        ]
        tables[name] = pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)

    findings = [("", "note", note) for note in notes]
    findings += [("", "audit", line) for line in audit(study, tables["duplicates"], skipped)]
    for trial in study.trials:
        target, groups = trial.target.name, tables["groups"]
        answer = [*verdict(trial, tables["comparisons"]), *caveats(study, trial)]
        leader = leader_of(metrics[metrics.target == target])
        worst = worst_groups(groups[(groups.target == target) & (groups.method == leader)])
        gaps = tables["gaps"][tables["gaps"].target == target]
        for method in [leader] if trial.is_trained else trial.tested:
            answer += worst_gap(gaps[gaps.method == method], 1 - trial.tested[method].right.mean())
        findings += [(target, "answer", line) for line in answer]
        findings += [(target, "groups", line) for line in worst]
    labelled = study.images.drop(columns="problem").reset_index().fillna("")
    findings.append(("", "fingerprint", digest([cells.tolist() for _, cells in labelled.items()])))
    tables["findings"] = pd.DataFrame(findings, columns=["target", "topic", "text"])

    with written(folder / "tables") as scratch:
        scratch.mkdir()
        for name, table in tables.items():
            table.to_parquet(scratch / f"{name}.parquet")
    with written(folder / "metrics.parquet") as scratch:
        metrics.to_parquet(scratch)
    write_as_csv(metrics, folder / "metrics.csv")
    write_as_latex(metrics, {"target": "Target", "method": "Method"}, folder / "metrics.tex")
    write_as_csv(tables["suspect_labels"], folder / "suspect_labels.csv")
    write_csv(folder / "skipped.csv", ["file", "reason"], skipped)
    lines = [f"{target}: {text}" for target, topic, text in findings if topic == "answer"]
    lines += [*notes, *describe_copies(tables["duplicates"])]
    lines.append(
        f"{len(skipped):,} of {len(study.images):,} images skipped"
        + ("; see skipped.csv" if skipped else "")
    )
    write_text(folder / "summary.txt", _summary(metrics) + "".join(f"{plain(s)}\n" for s in lines))
    return metrics


def _summary(metrics: pd.DataFrame) -> str:
    header = ["target", "method", "accuracy", "95% interval", "balanced", "majority", "skipped"]
    rows = [
        [
            row.target,
            row.method,
            f"{row.accuracy:.1%}",
            f"{row.accuracy_low:.1%} to {row.accuracy_high:.1%}",
            f"{row.balanced_accuracy:.1%}",
            f"{row.majority_baseline:.1%}",
            f"{row.images_skipped:,}",
        ]
        for row in metrics.itertuples()
    ]
    protocols = metrics.groupby("target", sort=False).protocol.first()
    lines = "".join(
        plain(f"{target}: tested on {words}.") + "\n" for target, words in protocols.items()
    )
    return text_table(header, rows) + _naming(metrics.dropna(subset=NAMING[0])) + lines


def _naming(metrics: pd.DataFrame) -> str:
    if metrics.empty:
        return ""
    rows = [
        [row["target"], row["method"], *(percent(row[name]) for name in NAMING)]
        for row in metrics.to_dict("records")
    ]
    table = text_table(["target", "method", *(name.replace("_", " ") for name in NAMING)], rows)
    return f"\nAccuracy is that of the best guess. predict may also answer unknown:\n{table}\n"
