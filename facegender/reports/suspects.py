"""The labels most likely to be wrong: those that held-out answers contradict most surely."""

import pandas as pd

from facegender.reports.study import Trial

MOST_SUSPECTS = 1000


def suspects_table(trial: Trial, method: str) -> pd.DataFrame:
    tested = trial.tested[method]
    wrong = tested[~tested.right].assign(lead=lambda table: table.score.abs())
    surest = wrong.sort_values(["confidence", "lead"], ascending=False, kind="stable")
    table = surest.drop_duplicates("file").head(MOST_SUSPECTS).rename(columns={"truth": "label"})
    columns = ["file", "label", "predicted", "confidence"]
    return table[columns].assign(target=trial.target.name, method=method)
