"""The report on tables of answers, from wherever they came. It reads no image."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from facegender.errors import InputError, first_few
from facegender.files.storage import written
from facegender.learning.protocol import Protocol
from facegender.learning.samples import samples_of
from facegender.learning.target import IDENTITY, Target
from facegender.model.model import UNKNOWN
from facegender.numerics.collector import collector_paused
from facegender.pipeline.config import Config
from facegender.raw.answers import Answer, read_answers
from facegender.raw.manifest import Manifest, label_columns, manifest_columns
from facegender.raw.matching import FileMatcher
from facegender.raw.vocabulary import EMPTY_CELLS, NO_GENDER, read_gender
from facegender.reports.analysis import write_analysis
from facegender.reports.figures import write_figures
from facegender.reports.pages import write_report
from facegender.reports.study import Remarks, Study, Trial
from facegender.reports.tables import read_analysis


@collector_paused()
def evaluate_answers(paths: list[Path], config: Config, out: Path) -> None:
    tables = dict(
        zip(_names(paths), (read_answers(p, config.encoding) for p in paths), strict=True)
    )
    labels, notes = replace(config.label_sources, images="").read(_all_files(tables.values()))
    tables = {name: _by_labelled_file(table, list(labels)) for name, table in tables.items()}
    unread = [None] * len(labels)
    manifest = manifest_columns({"file": list(labels), "sha256": unread, "problem": unread}, labels)
    target, meanings = _target(manifest, tables, config)
    if not target.has_strangers:  # for identity, `unknown` is an answer
        tables = {name: _without_abstentions(table, meanings) for name, table in tables.items()}
    answered = {file for table in tables.values() for file, answer in table.items() if answer[0]}
    manifest["problem"] = [None if file in answered else "no answer" for file in labels]

    trial = _trial(manifest, target, tables, meanings)
    images = pd.DataFrame(manifest, dtype=str).set_index("file")
    for name, tested in trial.tested.items():
        with written(out / "predictions" / target.name / f"{name}.parquet") as scratch:
            tested.drop(columns="right").to_parquet(scratch)
    reports = out / "reports"
    no_copies = pd.Series(index=images.index[:0], dtype=int)
    write_analysis(Study(images, no_copies, [trial]), {}, notes, reports)
    analysis = read_analysis(reports)
    write_figures(analysis, target, reports / "figures" / target.name / "results")
    settings = {"answers": [path.name for path in paths], "labels": config.summary()["labels"]}
    write_report(reports, analysis, ", ".join(tables), {"settings": settings, "recipes": {}}, {})


def _names(paths: list[Path]) -> list[str]:
    """Their stems, or with their folders or a number where those are alike."""
    for names in ([p.stem for p in paths], [f"{p.resolve().parent.name}-{p.stem}" for p in paths]):
        if len(set(names)) == len(names):
            return names
    return [f"{path.stem}-{number}" for number, path in enumerate(paths, 1)]


def _all_files(tables: Iterable[dict[str, Answer]]) -> list[str]:
    """Each as the first table that has it spells it."""
    first, *others = tables
    files = dict.fromkeys(first)
    for table in others:
        files |= dict.fromkeys(_by_labelled_file(table, list(files)))
    return list(files)


def _by_labelled_file(table: dict[str, Answer], labelled: list[str]) -> dict[str, Answer]:
    matcher = FileMatcher(labelled, None, list(table))
    return {matcher.match(file, file) or file: answer for file, answer in table.items()}


def _without_abstentions(table: dict[str, Answer], meanings: dict[str, str]) -> dict[str, Answer]:
    given = {answer.predicted for answer in table.values() if answer.predicted} - meanings.keys()
    empty = {value for value in given if value.casefold() in EMPTY_CELLS + NO_GENDER}
    return {file: answer for file, answer in table.items() if answer.predicted not in empty}


def _target(
    manifest: Manifest, tables: dict[str, dict[str, Answer]], config: Config
) -> tuple[Target, dict[str, str]]:
    """The column that most answers are labels of, and each answer as that column spells it."""
    given = Counter(a.predicted for t in tables.values() for a in t.values() if a.predicted)
    mapping = config.label_sources.gender_mapping

    def meanings(column: str) -> dict[str, str]:
        spelling = {label.casefold(): label for label in set(manifest[column]) if label}
        read = {answer: answer for answer in given}
        if column == "gender":
            read = {answer: _gender(answer, mapping) for answer in given}
        return {a: spelling[v.casefold()] for a, v in read.items() if v.casefold() in spelling}

    columns = label_columns(manifest)
    if config.targets:
        columns = [c for c in columns if c == config.wanted_targets[0].column]
    best = max(columns, key=lambda c: sum(given[a] for a in meanings(c)), default=None)
    if config.targets and not (best and meanings(best)):
        raise InputError(
            f"--target {config.targets[0]} is no column of the labels that holds such answers as "
            f"{first_few(given)}; the columns are {first_few(label_columns(manifest), 10)}"
        )
    if best is None or not meanings(best):
        raise InputError(
            f"no column of the labels ({first_few(label_columns(manifest)) or 'none'}) holds such "
            f"answers as {first_few(given)}; give --labels, and --gender-values for numbers"
        )
    return IDENTITY if best == IDENTITY.column else Target.named(best), meanings(best)


def _gender(answer: str, mapping: dict[str, str]) -> str:
    try:
        return read_gender(answer, mapping, "") or answer
    except InputError:  # a number, which another column may hold
        return answer


def _trial(
    manifest: Manifest,
    target: Target,
    tables: dict[str, dict[str, Answer]],
    meanings: dict[str, str],
) -> Trial:
    files = [
        f for f, problem in zip(manifest["file"], manifest["problem"], strict=True) if not problem
    ]
    samples = samples_of(manifest, target, zip(files, range(len(files)), strict=True))
    classes = sorted({sample.label for sample in samples if sample.label})
    cohort = Protocol(target).test_cohort(samples, classes, {})
    members = pd.DataFrame(
        [samples[row][:3] for row in cohort.rows.tolist()], columns=["file", "truth", "subject"]
    )
    members = members.assign(person=cohort.people, group=cohort.groups, fold=0)

    tested, remarks, caveats = {}, {}, []
    for name, table in tables.items():
        answers = pd.DataFrame(table.values(), list(table), Answer._fields).dropna(
            subset="predicted"
        )
        own = members.join(answers.astype({"confidence": float}), "file", "inner")
        if own.empty:
            raise InputError(
                f"no file in the table {name}, such as {next(iter(table), None)}, has a label"
            )
        if unanswered := len(members) - len(own):
            caveats.append(f"{name} has no answer for {unanswered:,} images that another answers.")
        if foreign := set(own.predicted) - meanings.keys() - {UNKNOWN}:
            caveats.append(
                f"In {name}, these are no labels, and count as wrong: {first_few(sorted(foreign))}."
            )
        own["predicted"] = own.predicted.map(meanings).fillna(own.predicted)
        tested[name], remarks[name] = _completed(own, classes, target), Remarks()
    labelled = members.set_index("file").rename(columns={"truth": "label"})[["label", "person"]]
    protocol = "the answers given, with no look at the images or at what was trained on"
    return Trial(
        target, protocol, cohort.unit, caveats, False, labelled, cohort.left_out, tested, remarks
    )


def _completed(answers: pd.DataFrame, classes: list[str], target: Target) -> pd.DataFrame:
    """With the other columns of a method's predictions, as far as answers can give them."""
    lead = np.where(answers.predicted == classes[-1], answers.confidence, 1 - answers.confidence)
    score = lead - 0.5 if len(classes) == 2 else np.nan
    answers = answers.assign(rank=np.nan, score=score, right=answers.truth == answers.predicted)
    return answers.assign(named=answers.predicted != UNKNOWN) if target.has_strangers else answers
