"""The headline figures of each method, and which method leads."""

import math
from typing import Any

import pandas as pd

from facegender.learning.target import Target
from facegender.reports.statistics import accuracy_interval, balanced_interval, paired_p_value
from facegender.reports.study import Study, Trial

NAMING = ("named_rightly", "named_wrongly", "called_unknown", "strangers_named")
COSTS = ("fit_seconds", "predict_ms", "model_mb")

Cards = dict[tuple[str, str], dict[str, Any]]  # of the stored models, by target and method


def scores_of(tested: pd.DataFrame, target: Target) -> dict[str, float]:
    """Accuracies with their intervals, and the accuracy of always giving the commonest label."""
    accuracy, balanced = accuracy_interval(tested, target), balanced_interval(tested, target)
    return {
        **accuracies(tested),
        "accuracy_low": accuracy[0],
        "accuracy_high": accuracy[1],
        "balanced_low": balanced[0],
        "balanced_high": balanced[1],
        "majority_baseline": tested.truth.value_counts(normalize=True).iloc[0],
    }


def accuracies(tested: pd.DataFrame) -> dict[str, float]:
    """Balanced accuracy is the mean of the labels' recalls."""
    right = tested.truth == tested.predicted
    recalls = right.groupby(tested.truth).mean()
    return {"accuracy": float(right.mean()), "balanced_accuracy": float(recalls.mean())}


def naming_of(trial: Trial, method: str) -> dict[str, float]:
    """What `predict` does with new photos of its people, and of strangers where any were tested."""
    if not trial.target.has_strangers:
        return {}
    tested, remarks = trial.tested[method], trial.remarks[method]
    shares = (
        (tested.named & tested.right).mean(),
        (tested.named & ~tested.right).mean(),
        1 - tested.named.mean(),
        remarks.strangers_named / remarks.strangers if remarks.strangers else math.nan,
    )
    return dict(zip(NAMING, shares, strict=True))


def metrics_table(study: Study, cards: Cards) -> pd.DataFrame:
    rows = [
        {
            "target": trial.target.name,
            "method": method,
            **scores_of(tested, trial.target),
            **dict.fromkeys(NAMING, math.nan) | naming_of(trial, method),
            "mean_confidence": tested.confidence.mean(),
            "images_used": trial.images_used(method),
            "images_skipped": len(study.images) - trial.images_used(method),
            "share_used": trial.images_used(method) / len(study.images),
            "predictions": len(tested),
            **{c: cards.get((trial.target.name, method), {}).get(c, math.nan) for c in COSTS},
            "protocol": trial.protocol,
            "unit": trial.units,
        }
        for trial in study.trials
        for method, tested in trial.tested.items()
    ]
    return pd.DataFrame(rows)


def chosen_table(cards: Cards) -> pd.DataFrame:
    """Each value that `auto` chose, in each fold and in the stored model. A list has a row each."""
    rows = [
        {"target": target, "method": method, **row, "branch": branch, "value": float(value)}
        for (target, method), card in cards.items()
        for row in card.get("chosen", [])
        for branch, value in (
            zip(card["recipe"]["branches"], row["value"], strict=True)
            if isinstance(row["value"], list)
            else [(row["branch"], row["value"])]
        )
    ]
    columns = ["target", "method", "fold", "stored", "branch", "step", "option", "value"]
    types = {"fold": "Int64", "branch": "str", "step": "str", "option": "str"}
    return pd.DataFrame(rows, columns=columns).astype(types)


def leader_of(metrics: pd.DataFrame) -> str:
    return str(metrics.method.iloc[metrics.balanced_accuracy.argmax()])


def comparisons_table(study: Study, metrics: pd.DataFrame) -> pd.DataFrame:
    """The leader against each other method.

    The leader is picked after the fact, so p is multiplied by the number of pairs (Bonferroni).
    """
    rows = []
    for trial in study.trials:
        own = metrics[metrics.target == trial.target.name]
        ranked = own.sort_values("balanced_accuracy", ascending=False, kind="stable")
        leader, *others = ranked.method
        for method in others:
            pair = _on_shared_images(trial.tested[leader], trial.tested[method])
            if pair[0].empty:
                continue
            lead, balanced = (accuracies(tested)["balanced_accuracy"] for tested in pair)
            p = paired_p_value(*pair) * math.comb(len(own), 2)
            rows.append((trial.target.name, leader, method, lead - balanced, min(p, 1.0)))
    return pd.DataFrame(rows, columns=["target", "leader", "method", "margin", "p_value"])


def _on_shared_images(first: pd.DataFrame, second: pd.DataFrame) -> list[pd.DataFrame]:
    """A method is not tested on the images that its network was trained on."""
    return [first[first.file.isin(second.file)], second[second.file.isin(first.file)]]


def verdict(trial: Trial, comparisons: pd.DataFrame) -> list[str]:
    """A sentence on the two best methods, if there are two."""
    own = comparisons[comparisons.target == trial.target.name]
    if own.empty:
        return []
    _, leader, method, margin, p = own.iloc[0]
    if margin < 0:
        leader, method, margin = method, leader, -margin
    if not margin:
        return [f"{leader} and {method} tie, so the margin is not significant."]
    significant = "significant" if p < 0.05 else "not significant"
    p_text = "p < 0.001" if p < 0.001 else f"p = {p:.2g}"
    if len(trial.tested) > 2:
        p_text += f", allowing for {len(trial.tested)} methods compared"
    return [
        f"{leader} leads {method} by {100 * margin:.1f} points of balanced accuracy, which is "
        f"{significant} in a paired test over {trial.units} ({p_text})."
    ]
