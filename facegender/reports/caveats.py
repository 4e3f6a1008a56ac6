"""What a reader must know before trusting a score. The report and the model's card both say it."""

from collections.abc import Iterator

import pandas as pd

from facegender.errors import first_few
from facegender.learning.gate import ENOUGH_PEOPLE
from facegender.reports.audit import label_conflicts
from facegender.reports.statistics import accuracy_interval
from facegender.reports.study import Study, Trial

FEW_PEOPLE = 20
MOST_NAMED = 20
CONFIDENCE_GAP = 0.05


def caveats(study: Study, trial: Trial) -> list[str]:
    return [
        *trial.caveats,
        *_pretrained_on(trial),
        *_too_few(trial),
        *_no_threshold(trial),
        *_unrecognised(study, trial),
        *_no_better_than_the_majority(trial),
        *_confidence_is_off(trial),
        *_unchecked_leakage(study, trial),
        *label_conflicts(study, trial.target.column),
        *_left_out(study, trial),
    ]


def _pretrained_on(trial: Trial) -> Iterator[str]:
    for method, remarks in trial.remarks.items():
        if remarks.pretrained_on:
            yield (
                f"The network of {method} was trained on {remarks.pretrained_on:,} of these "
                f"{len(trial.members):,} images, or on their copies or people, so {method} neither "
                "trains nor is tested on them. The method classical has nothing pretrained, and "
                "can use them all."
            )


def _no_threshold(trial: Trial) -> Iterator[str]:
    if methods := [name for name, remarks in trial.remarks.items() if not remarks.has_threshold]:
        yield (
            "On such photos, these few people cannot be told from strangers, so predict gives "
            f"every face its best guess and never says unknown: {', '.join(methods)}. With "
            f"{ENOUGH_PEOPLE} people or more it can learn a threshold from them."
        )


def _unrecognised(study: Study, trial: Trial) -> Iterator[str]:
    if not trial.target.has_strangers:
        return
    people = set(study.images[trial.target.column].dropna())
    if absent := sorted(people - set(trial.members.label)) if trial.is_trained else []:
        yield f"Too few usable photos, so never recognised: {first_few(absent, MOST_NAMED)}."
    answers = pd.concat(trial.tested.values())
    is_recognised = (answers.named & answers.right).groupby(answers.truth).any()
    if len(missed := is_recognised.index[~is_recognised]):
        yield f"Not recognised in any test, so add photos of: {first_few(missed, MOST_NAMED)}."


def _too_few(trial: Trial) -> Iterator[str]:
    tested = next(iter(trial.tested.values()))
    people = tested.groupby("truth").person.nunique().sort_values(kind="stable")
    if trial.target.has_strangers:
        if len(people) < FEW_PEOPLE:
            yield f"{len(people)} people are too few to say how a larger set would do."
        if len(people) < ENOUGH_PEOPLE and trial.is_trained:
            yield (
                '"Strangers named" only pretends that each of these few people is unknown in turn. '
                "Of real strangers, expect about the share that false_accept allows."
            )
    elif len(few := people[people < FEW_PEOPLE]):
        labels = first_few(f"{label} ({count})" for label, count in few.items())
        yield f"Too few {trial.units} to support a conclusion about: {labels}."


def _no_better_than_the_majority(trial: Trial) -> Iterator[str]:
    weak = [m for m, t in trial.tested.items() if t.right.sum() <= t.truth.value_counts().max()]
    if weak:
        yield f"No more accurate than always giving the commonest label: {', '.join(weak)}."


def _confidence_is_off(trial: Trial) -> Iterator[str]:
    """By more than a few points, and by more than chance would explain."""
    for method, tested in trial.tested.items():
        confidence, accuracy = tested.confidence.mean(), tested.right.mean()
        if pd.isna(confidence) or abs(confidence - accuracy) <= CONFIDENCE_GAP:
            continue
        low, high = accuracy_interval(tested, trial.target)
        if not low <= confidence <= high:
            yield (
                f"The confidence of {method} does not hold on this data: it is {confidence:.0%} on "
                f"average, and {accuracy:.0%} of the answers are right."
            )


def _unchecked_leakage(study: Study, trial: Trial) -> Iterator[str]:
    nameless = study.images.subject.loc[trial.members.index].isna().sum()
    if trial.unit == "face group":
        yield (
            f"{nameless:,} images have no subject, so the network grouped the faces that seem to "
            f"be one person's, and found {trial.members.person.nunique():,} groups. Beyond that, "
            "leakage is unchecked: a person whom it missed may be in both training and test."
        )
    elif nameless:
        yield (
            f"{nameless:,} images have no subject, so leakage is unchecked: one person may be in "
            "both training and test, which would inflate the scores."
        )


def _left_out(study: Study, trial: Trial) -> Iterator[str]:
    labelled = study.images[trial.target.column].count()
    if missing := labelled - len(trial.members):
        yield f"The scores leave out {missing:,} of the {labelled:,} labelled images."
