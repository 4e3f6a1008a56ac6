"""From a study to its tables: everything that the figures and the pages then only display."""

from pathlib import Path

import pandas as pd

from facegender.files.digests import digest
from facegender.files.spreadsheet import write_csv
from facegender.files.storage import write_text, written
from facegender.reports.audit import (
    audit,
    balance_table,
    duplicates_table,
    label_conflicts,
    skipped_images,
    unchecked_leakage,
)
from facegender.reports.curves import CURVES
from facegender.reports.groups import groups_table, worst_groups
from facegender.reports.metrics import comparisons_table, conclusions, leader_of, metrics_table
from facegender.reports.study import Study
from facegender.reports.terminal import text_table


def write_analysis(study: Study, folder: Path) -> None:
    """Write `metrics.parquet`, `skipped.csv`, `summary.txt` and `tables/`."""
    metrics = metrics_table(study)
    skipped = skipped_images(study)
    tables = {
        "comparisons": comparisons_table(study, metrics),
        "groups": groups_table(study),
        "balance": balance_table(study),
        "duplicates": duplicates_table(study),
    }
    tested = [(result, study.tested(result)) for result in study.results]
    for name, curve in CURVES.items():
        parts = [curve(table).assign(target=r.target, method=r.method) for r, table in tested]
        tables[name] = pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)

    findings = [("", "note", note) for note in study.notes]
    findings += [("", "audit", line) for line in audit(study, tables["duplicates"], skipped)]
    for target, own in metrics.groupby("target"):
        answer = conclusions(study, str(target), metrics, tables["comparisons"])
        groups = tables["groups"]
        leader = leader_of(own)
        worst = worst_groups(groups[(groups.target == target) & (groups.method == leader)])
        findings += [(str(target), "answer", line) for line in answer]
        findings += [(str(target), "groups", line) for line in worst]
    labelled = study.manifest[["file", "sha256", "subject", "gender", "split"]].fillna("")
    findings.append(("", "fingerprint", digest(labelled.to_numpy().tolist())))
    tables["findings"] = pd.DataFrame(findings, columns=["target", "topic", "text"])

    with written(folder / "tables") as scratch:
        scratch.mkdir()
        for name, table in tables.items():
            table.to_parquet(scratch / f"{name}.parquet")
    with written(folder / "metrics.parquet") as scratch:
        metrics.to_parquet(scratch)
    write_csv(folder / "skipped.csv", ["file", "reason"], skipped)
    lines = [f"{target}: {text}" for target, topic, text in findings if topic == "answer"]
    lines += [
        *study.notes,
        *label_conflicts(study, tables["duplicates"]),
        *unchecked_leakage(study),
    ]
    lines.append(
        f"{len(skipped):,} of {len(study.images):,} images skipped"
        + "; see skipped.csv" * bool(skipped)
    )
    write_text(folder / "summary.txt", _summary(metrics) + "\n".join(lines) + "\n")


def read_analysis(folder: Path) -> dict[str, pd.DataFrame]:
    """Every table by name, `metrics` among them."""
    files = [folder / "metrics.parquet", *(folder / "tables").iterdir()]
    return {file.stem: pd.read_parquet(file) for file in files if file.suffix == ".parquet"}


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
    protocols = metrics.groupby("target").protocol.first()
    return text_table(header, rows) + "".join(
        f"{t}: tested on {p}.\n" for t, p in protocols.items()
    )
