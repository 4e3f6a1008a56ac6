"""The headline figures of each method, and what may be concluded from them."""

import math

import pandas as pd

from facegender.learning.outcomes import accuracies
from facegender.learning.protocol import LABEL_COLUMN
from facegender.reports.statistics import accuracy_interval, balanced_interval, paired_p_value
from facegender.reports.study import Result, Study

FEW_PEOPLE = 20


def scores_of(tested: pd.DataFrame, target: str) -> dict[str, float]:
    """Accuracies with their intervals, and the accuracy of always giving the commonest label."""
    accuracy, balanced = accuracy_interval(tested), balanced_interval(tested, target)
    return {
        **accuracies(tested.truth.to_numpy(), tested.predicted.to_numpy()),
        "accuracy_low": accuracy[0],
        "accuracy_high": accuracy[1],
        "balanced_low": balanced[0],
        "balanced_high": balanced[1],
        "majority_baseline": tested.truth.value_counts(normalize=True).iloc[0],
    }


def metrics_table(study: Study) -> pd.DataFrame:
    return pd.DataFrame([_metrics(study, result) for result in study.results])


def _metrics(study: Study, result: Result) -> dict[str, object]:
    tested, images = study.tested(result), study.images
    labelled = images[images[LABEL_COLUMN[result.target]].notna()]
    used = labelled.problem.isna() & ~labelled.index.isin(list(study.left_out[result.target]))
    return {
        "target": result.target,
        "method": result.method,
        **scores_of(tested, result.target),
        "mean_confidence": tested.confidence.mean(),
        "images_used": int(used.sum()),
        "images_skipped": len(images) - int(used.sum()),
        "share_used": used.sum() / len(images),
        "predictions": len(tested),
        "fit_seconds": result.card["fit_seconds"],
        "predict_ms": result.card["predict_ms"],
        "model_mb": sum(file.stat().st_size for file in result.model.iterdir()) / 1e6,
        "protocol": result.protocol,
    }


def leader_of(metrics: pd.DataFrame) -> str:
    return str(metrics.method.iloc[metrics.balanced_accuracy.argmax()])


def comparisons_table(study: Study, metrics: pd.DataFrame) -> pd.DataFrame:
    """The leader against each other method.

    The leader is picked after the fact, so p is multiplied by the number of pairs (Bonferroni).
    """
    rows = []
    for target, table in metrics.groupby("target"):
        tested = {result.method: study.tested(result) for result in study.of_target(str(target))}
        ranked = table.sort_values("balanced_accuracy", ascending=False, kind="stable")
        (leader, lead), *others = zip(ranked.method, ranked.balanced_accuracy, strict=True)
        for method, balanced in others:
            p_value = paired_p_value(tested[leader], tested[method]) * math.comb(len(table), 2)
            rows.append((target, leader, method, lead - balanced, min(p_value, 1.0)))
    return pd.DataFrame(rows, columns=["target", "leader", "method", "margin", "p_value"])


def conclusions(
    study: Study, target: str, metrics: pd.DataFrame, comparisons: pd.DataFrame
) -> list[str]:
    """Sentences for the top of the report."""
    sentences = []
    for leader, method, margin, p in comparisons[comparisons.target == target].to_numpy()[:1, 1:]:
        verdict = "significant" if p < 0.05 else "not significant"
        p_text = "p < 0.001" if p < 0.001 else f"p = {p:.2g}"
        sentences.append(
            f"{leader} leads {method} by {100 * margin:.1f} points of balanced accuracy, which is "
            f"{verdict} in a paired test over people ({p_text})."
            if margin
            else f"{leader} and {method} tie, so the margin is not significant."
        )
    tested = study.tested(study.of_target(target)[0])
    if target == "gender":
        unit = "people" if tested.subject.notna().any() else "images"
        people = tested.groupby("truth").person.nunique()
        sentences += [
            f"Too few {unit} ({count}) are labelled {label} to support a conclusion "
            "about that label."
            for label, count in people[people < FEW_PEOPLE].head(3).items()
        ]
    elif tested.truth.nunique() < FEW_PEOPLE:
        sentences.append(
            f"{tested.truth.nunique()} people are too few to say how a larger set would do."
        )
    own = metrics[metrics.target == target]
    if len(weak := own.method[own.accuracy <= own.majority_baseline]):
        sentences.append(
            f"No more accurate than always giving the commonest label: {', '.join(weak)}."
        )
    return sentences
