"""Fit a classifier on each training set, and score that fold's test faces."""

import time
from itertools import chain

import numpy as np

from facegender.features.recogniser import open_recogniser
from facegender.files.packs import under, write_arrays
from facegender.files.parquet import read_features
from facegender.learning.decision import Decision
from facegender.learning.gate import Gate
from facegender.learning.outcomes import outcomes
from facegender.learning.training import Lesson, fit_classifier
from facegender.network.records import strangers
from facegender.numerics.arrays import Array
from facegender.numerics.matrix import Matrix
from facegender.numerics.threads import stream
from facegender.pipeline.fits import Folds, Upstream
from facegender.pipeline.job import Job
from facegender.pipeline.stage_files import kept_of
from facegender.registry import step_class

SHARED_DISTANCE_BYTES = 2e9


def run(job: Job) -> None:
    classifier = step_class(job.settings["step"])(**job.settings["options"])
    decision = Decision(**job.settings["decision"])
    folds = Folds.read(job.input["splits"], job.settings["final"], job.input.get("pretrained_on"))
    upstreams = [
        Upstream(job.paths(f"branch{i}"), root) for i, root in enumerate(job.settings["roots"])
    ]
    if gate_settings := job.settings.get("gate"):  # its embeddings come after the branches
        embeddings = Matrix.of(read_features(job.paths(f"branch{len(upstreams)}")))
        others = strangers(open_recogniser("builtin"))
    largest = max(len(split.train) for split in folds.fits.values())
    classifier = classifier.as_for(largest)  # one solver is tuned, calibrated, tested and stored
    if classifier.is_cubic and len(folds.fits) > 1:
        _share_distances(upstreams, largest)

    def fit(name: str) -> dict[str, Array]:
        start = time.perf_counter()
        readers = [upstream.reader(name) for upstream in upstreams]

        def branches(inner: int | None) -> list[Matrix]:
            return [read(inner) for read in readers]

        train, test = folds.fits[name].train, folds.fits[name].test
        inner, is_supervised = folds.inner(name), job.settings["supervised"]
        lesson = Lesson(branches, folds.y, folds.groups, train, inner, is_supervised, test)
        fitted, decided, held_out, probed = fit_classifier(classifier, decision, lesson)
        gate = gate_settings and Gate(**gate_settings).fit(lesson, held_out, embeddings, others)
        arrays = kept_of(name, name == folds.final, classifier, fitted)
        if name == folds.final:
            arrays |= under("decision/", decided.state())
            arrays |= under("gate/", gate.state() if gate else {})
            arrays["seconds"] = np.array(time.perf_counter() - start)
        if len(test):
            scores = fitted.scores([branch.take(test) for branch in branches(None)])
            answers = outcomes(decided, scores, folds.y[test])
            if gate:
                own = gate.matches(scores, answers["predicted"], embeddings.take(test))
                unknown = gate.matches_as_strangers(test, folds.y, probed, embeddings)
                answers |= {"named": gate.admits(own), "strangers": gate.admits(unknown)}
            arrays |= under(f"{name}/", answers)
        return arrays

    # Small fits run side by side. Large ones take turns, for memory, and use the threads within.
    small = largest <= (2000 if classifier.uses_kernel else 15_000)
    fits = stream(fit, folds.fits, min(6 if small else 1, len(folds.fits)))
    write_arrays(job.output["model"], chain([{"left_out": folds.left_out}], fits))


def _share_distances(upstreams: list[Upstream], training_rows: int) -> None:
    """Where they fit in memory and are mostly wanted, compute distances once for all folds."""
    room = SHARED_DISTANCE_BYTES
    for upstream in upstreams:
        if upstream.fixed and len(upstream.fixed) < 3 * training_rows:
            room -= 2 * len(upstream.fixed) ** 2
            if room > 0:
                upstream.fixed = upstream.fixed.sharing_distances()
