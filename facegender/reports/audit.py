"""What the data itself may hide: imbalance, copies, conflicts and losses."""

from collections.abc import Iterator

import pandas as pd

from facegender.errors import first_few
from facegender.reports.groups import groupings
from facegender.reports.study import Study


def skipped_images(study: Study) -> list[tuple[str, str]]:
    """Each image that was left out, of the whole run or of one target, with every reason."""
    reasons = {str(file): [reason] for file, reason in study.images.problem.dropna().items()}
    for trial in study.trials:
        for file, reason in trial.left_out.items():
            reasons.setdefault(file, []).append(f"{trial.target.name}: {reason}")
    return [(file, "; ".join(parts)) for file, parts in sorted(reasons.items())]


def balance_table(study: Study) -> pd.DataFrame:
    tables = [
        trial.members.groupby("label")
        .person.agg(images="size", people="nunique")
        .reset_index()
        .assign(target=trial.target.name, unit=trial.units)
        for trial in study.trials
    ]
    return pd.concat(tables, ignore_index=True)


def duplicates_table(study: Study) -> pd.DataFrame:
    """The images that are one photo with some other. `conflict` marks sets whose labels differ."""
    sets = _sets_of_copies(study)
    columns = list(dict.fromkeys(["subject", "gender", *(t.target.column for t in study.trials)]))
    labels = study.images.loc[sets.index, columns]
    conflict = (labels.groupby(sets).transform("nunique") > 1).any(axis=1)
    table = labels[["subject", "gender"]].assign(set=sets, conflict=conflict)
    return table.reset_index().sort_values(["set", "file"], ignore_index=True)


def label_conflicts(study: Study, column: str) -> Iterator[str]:
    sets = _sets_of_copies(study).sort_values(kind="stable")
    labels = study.images.loc[sets.index, column]
    if len(files := sets.index[labels.groupby(sets).transform("nunique") > 1]):
        yield f"Copies of one photo have different {column} labels: {first_few(files, 6)}."
    genders = study.images.groupby("subject").gender.nunique()
    # A person's other labels, such as age, may well change from photo to photo.
    if column == "gender" and len(people := genders.index[genders > 1]):
        yield f"People with more than one gender label: {first_few(people)}."


def audit(study: Study, duplicates: pd.DataFrame, skipped: list[tuple[str, str]]) -> list[str]:
    reasons = pd.Series([reason for _, reason in skipped], dtype=str).value_counts()
    detail = first_few(f"{reason} ({count:,})" for reason, count in reasons.items())
    conflicts = [line for t in study.trials for line in label_conflicts(study, t.target.column)]
    no_copies = [] if study.photos.empty else ["No copies of a photo were found."]  # if sought
    sentences = [
        f"{len(skipped):,} of {len(study.images):,} images were skipped"
        + (f", and are listed in skipped.csv: {detail}." if skipped else "."),
        *(describe_copies(duplicates) or no_copies),
        *(conflicts or ["No labels conflict."]),
    ]
    if free_text := groupings(study.images)[1]:
        sentences.append(f"Too many distinct values to report by: {first_few(free_text)}.")
    return sentences


def describe_copies(duplicates: pd.DataFrame) -> list[str]:
    sentence = (
        f"{len(duplicates):,} images form {duplicates['set'].nunique():,} sets of duplicates: "
        "copies of a photo, or near-identical shots. Each set counts as one photo."
    )
    return [sentence] if len(duplicates) else []


def _sets_of_copies(study: Study) -> pd.Series:
    photos = study.photos[study.photos.duplicated(keep=False)]
    return photos.groupby(photos).ngroup()
