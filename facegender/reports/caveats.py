"""What a reader must know before trusting a score. The report and the model's card both say it."""

from collections.abc import Iterator

from facegender.errors import first_few
from facegender.reports.audit import label_conflicts
from facegender.reports.statistics import accuracy_interval
from facegender.reports.study import Study, Trial

FEW_PEOPLE = 20
CONFIDENCE_GAP = 0.05


def caveats(study: Study, trial: Trial) -> list[str]:
    return [
        *trial.caveats,
        *_too_few(trial),
        *_no_better_than_the_majority(trial),
        *_confidence_is_off(trial),
        *_unchecked_leakage(study, trial),
        *label_conflicts(study, trial.target.column),
        *_left_out(study, trial),
    ]


def _too_few(trial: Trial) -> Iterator[str]:
    tested = next(iter(trial.tested.values()))
    people = tested.groupby("truth").person.nunique().sort_values(kind="stable")
    if trial.target.has_strangers:
        if len(people) < FEW_PEOPLE:
            yield f"{len(people)} people are too few to say how a larger set would do."
    elif len(few := people[people < FEW_PEOPLE]):
        yield (
            f"Too few {trial.units} ({first_few(few)}) are labelled {first_few(few.index)} to "
            f"support a conclusion about {'that label' if len(few) == 1 else 'those labels'}."
        )


def _no_better_than_the_majority(trial: Trial) -> Iterator[str]:
    weak = [m for m, t in trial.tested.items() if t.right.sum() <= t.truth.value_counts().max()]
    if weak:
        yield f"No more accurate than always giving the commonest label: {', '.join(weak)}."


def _confidence_is_off(trial: Trial) -> Iterator[str]:
    """By more than a few points, and by more than chance would explain."""
    for method, tested in trial.tested.items():
        confidence, accuracy = tested.confidence.mean(), tested.right.mean()
        low, high = accuracy_interval(tested, trial.target)
        if abs(confidence - accuracy) > CONFIDENCE_GAP and not low <= confidence <= high:
            yield (
                f"The confidence of {method} does not hold on this data: it is {confidence:.0%} on "
                f"average, and {accuracy:.0%} of the answers are right."
            )


def _unchecked_leakage(study: Study, trial: Trial) -> Iterator[str]:
    if nameless := study.images.subject.loc[trial.members.index].isna().sum():
        yield (
            f"{nameless:,} images have no subject, so leakage is unchecked: one person may be in "
            "both training and test, which would inflate the scores."
        )


def _left_out(study: Study, trial: Trial) -> Iterator[str]:
    labelled = study.images[trial.target.column].count()
    if missing := labelled - len(trial.members):
        yield f"The scores leave out {missing:,} of the {labelled:,} labelled images."
