"""What the data itself may hide: imbalance, copies, conflicts, losses and unchecked leakage."""

import pandas as pd

from facegender.errors import first_few
from facegender.learning.protocol import LABEL_COLUMN
from facegender.reports.groups import groupings
from facegender.reports.study import Study


def skipped_images(study: Study) -> list[tuple[str, str]]:
    """Each image that was left out, of the whole run or of one target, with every reason."""
    reasons = {str(file): [reason] for file, reason in study.images.problem.dropna().items()}
    for target, left_out in study.left_out.items():
        for file, reason in left_out.items():
            reasons.setdefault(file, []).append(f"{target}: {reason}")
    return [(file, "; ".join(parts)) for file, parts in sorted(reasons.items())]


def balance_table(study: Study) -> pd.DataFrame:
    usable = study.images[study.images.problem.isna()]
    tables = [
        usable.groupby(usable[LABEL_COLUMN[target]].rename("label"))
        .agg(images=("_person", "size"), people=("subject", "nunique"))
        .reset_index()
        .assign(target=target)
        for target in study.left_out
    ]
    return pd.concat(tables, ignore_index=True)


def duplicates_table(study: Study) -> pd.DataFrame:
    """Images whose aligned crops are identical. `conflict` marks sets whose labels differ."""
    images = study.images.dropna(subset="_pixels")
    copies = images[images.duplicated("_pixels", keep=False)]
    sets = copies.groupby("_pixels")
    conflict = (sets.subject.transform("nunique") > 1) | (sets.gender.transform("nunique") > 1)
    table = copies[["subject", "gender"]].assign(set=sets.ngroup(), conflict=conflict)
    return table.reset_index().sort_values(["set", "file"], ignore_index=True)


def label_conflicts(study: Study, duplicates: pd.DataFrame) -> list[str]:
    sentences = []
    if len(files := duplicates.file[duplicates.conflict]):
        sentences.append(f"Identical images have different labels: {first_few(files, 6)}.")
    genders = study.images.groupby("subject").gender.nunique()
    if len(people := genders.index[genders > 1]):
        sentences.append(f"People with more than one gender label: {first_few(people)}.")
    return sentences


def unchecked_leakage(study: Study) -> list[str]:
    nameless = (study.images.gender.notna() & study.images.subject.isna()).sum()
    if not nameless or "gender" not in study.left_out:
        return []
    return [
        f"{nameless:,} images have no subject, so leakage is unchecked: one person may be in both "
        "training and test, which would inflate the scores."
    ]


def audit(study: Study, duplicates: pd.DataFrame, skipped: list[tuple[str, str]]) -> list[str]:
    images = study.images
    reasons = pd.Series([reason for _, reason in skipped], dtype=str).value_counts()
    detail = first_few(f"{reason} ({count:,})" for reason, count in reasons.items())
    sentences = [
        f"{len(skipped):,} of {len(images):,} images were skipped"
        + (f", and are listed in skipped.csv: {detail}." if skipped else "."),
        f"{len(duplicates):,} images form {duplicates['set'].nunique():,} sets of duplicates. "
        "No set is on both sides of a split."
        if len(duplicates)
        else "No two images are duplicates.",
        *(label_conflicts(study, duplicates) or ["No labels conflict."]),
    ]
    sentences += unchecked_leakage(study)
    if free_text := groupings(images)[1]:
        sentences.append(f"Too many distinct values to report by: {first_few(free_text)}.")
    return sentences
