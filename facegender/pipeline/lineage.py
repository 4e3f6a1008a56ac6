"""Which file of a run is whose, and what it was made from, in words."""

import json
from pathlib import Path

import pandas as pd

from facegender.errors import first_few, plain
from facegender.pipeline.records import Records
from facegender.raw.listing import RECORDS
from facegender.reports.terminal import text_table

INTERNAL = ("job", "code", "part", "parts", "final", "fingerprint", "rows")


def chains_of(run: Path) -> str:
    """Each method's files, in the order that they are made."""
    table = pd.read_parquet(run / "artifacts.parquet").fillna("")
    table["path"] += [" (not made yet)" * (not (run / path).exists()) for path in table.path]
    columns = ["branch", "step", "path"]
    return "\n".join(
        plain(f"{method}, for {target}") + "\n" + text_table(columns, rows[columns].to_numpy())
        for (target, method), rows in table.groupby(["target", "method"], sort=False)
    )


def lineage_of(path: Path) -> str:
    """Its settings, its sources and its users. Empty for what is no file of a run."""
    path = path.absolute()
    run = next((folder for folder in path.parents if (folder / RECORDS).is_dir()), None)
    if run is None:
        return ""
    records = Records(run)
    record = records.of(path) or next(map(records.of, sorted(path.glob("part-*"))), None)
    if record is None:
        return ""
    settings = {k: v for k, v in json.loads(record.settings).items() if k not in INTERNAL}
    lines = [f"Settings: {json.dumps(settings, ensure_ascii=False)}"]
    if record.sources:
        lines.append(f"Made from: {first_few(record.sources, 12)}")
    if (run / "artifacts.parquet").exists():
        table, name = pd.read_parquet(run / "artifacts.parquet"), records.name(path)
        if name.startswith(("raw/", "faces/")):
            lines.append("Used by: every method")
        elif not name.startswith("reports/"):
            users = table[table.path.isin([name, name.rpartition("/")[0]])]
            names = dict.fromkeys(users.method + " for " + users.target)
            lines.append(f"Used by: {', '.join(names) or 'no method of the last run'}")
    return "".join(f"{plain(line)}\n" for line in lines)
