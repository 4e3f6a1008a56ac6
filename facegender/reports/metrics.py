"""The headline figures of each method, and which method leads."""

import math

import pandas as pd

from facegender.learning.outcomes import accuracies
from facegender.learning.target import Target
from facegender.reports.statistics import accuracy_interval, balanced_interval, paired_p_value
from facegender.reports.study import Study, Trial

Costs = dict[tuple[str, str], dict[str, float]]  # by target and method: of the stored model


def scores_of(tested: pd.DataFrame, target: Target) -> dict[str, float]:
    """Accuracies with their intervals, and the accuracy of always giving the commonest label."""
    accuracy, balanced = accuracy_interval(tested, target), balanced_interval(tested, target)
    return {
        **accuracies(tested.truth.to_numpy(), tested.predicted.to_numpy()),
        "accuracy_low": accuracy[0],
        "accuracy_high": accuracy[1],
        "balanced_low": balanced[0],
        "balanced_high": balanced[1],
        "majority_baseline": tested.truth.value_counts(normalize=True).iloc[0],
    }


def metrics_table(study: Study, costs: Costs) -> pd.DataFrame:
    rows = [
        {
            "target": trial.target.name,
            "method": method,
            **scores_of(tested, trial.target),
            "mean_confidence": tested.confidence.mean(),
            "images_used": len(trial.members),
            "images_skipped": len(study.images) - len(trial.members),
            "share_used": len(trial.members) / len(study.images),
            "predictions": len(tested),
            **costs[trial.target.name, method],
            "protocol": trial.protocol,
            "unit": trial.units,
        }
        for trial in study.trials
        for method, tested in trial.tested.items()
    ]
    return pd.DataFrame(rows)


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
        (leader, lead), *others = zip(ranked.method, ranked.balanced_accuracy, strict=True)
        for method, balanced in others:
            p = paired_p_value(trial.tested[leader], trial.tested[method]) * math.comb(len(own), 2)
            rows.append((trial.target.name, leader, method, lead - balanced, min(p, 1.0)))
    return pd.DataFrame(rows, columns=["target", "leader", "method", "margin", "p_value"])


def verdict(trial: Trial, comparisons: pd.DataFrame) -> list[str]:
    """A sentence on the two best methods, if there are two."""
    own = comparisons[comparisons.target == trial.target.name]
    if own.empty:
        return []
    _, leader, method, margin, p = own.iloc[0]
    if not margin:
        return [f"{leader} and {method} tie, so the margin is not significant."]
    significant = "significant" if p < 0.05 else "not significant"
    p_text = "p < 0.001" if p < 0.001 else f"p = {p:.2g}"
    return [
        f"{leader} leads {method} by {100 * margin:.1f} points of balanced accuracy, which is "
        f"{significant} in a paired test over {trial.units} ({p_text})."
    ]
