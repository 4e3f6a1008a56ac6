"""The labels most likely to be wrong: those that held-out answers contradict most surely."""

import pandas as pd

from facegender.reports.study import Trial

MOST_SUSPECTS = 1000


def surest_mistakes(predictions: pd.DataFrame, count: int) -> pd.DataFrame:
    wrong = predictions[predictions.truth != predictions.predicted]
    with_lead = wrong.assign(lead=wrong.score.abs())
    surest = with_lead.sort_values(["confidence", "lead"], ascending=False, kind="stable")
    return surest.drop_duplicates("file").head(count)


def suspects_table(trial: Trial, method: str) -> pd.DataFrame:
    table = surest_mistakes(trial.tested[method], MOST_SUSPECTS).rename(columns={"truth": "label"})
    columns = ["file", "label", "predicted", "confidence"]
    return table[columns].assign(target=trial.target.name, method=method)
