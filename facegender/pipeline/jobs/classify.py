"""Fit a classifier on each training set, and score that fold's test faces."""

import time

import numpy as np

from facegender.files.packs import under, write_arrays
from facegender.learning.decision import Decision
from facegender.learning.outcomes import outcomes
from facegender.learning.training import Lesson, fit_classifier
from facegender.numerics.arrays import Array
from facegender.numerics.matrix import Matrix
from facegender.numerics.threads import stream
from facegender.pipeline.fits import Folds, Upstream
from facegender.pipeline.runner import Job
from facegender.registry import step_class

SHARED_DISTANCE_BYTES = 2e9


def run(job: Job) -> None:
    classifier = step_class(job.settings["step"])(**job.settings["options"])
    decision = Decision(**job.settings["decision"])
    folds = Folds.read(job.input["splits"], job.settings["final"])
    upstreams = [
        Upstream(job.paths(f"branch{i}"), root) for i, root in enumerate(job.settings["roots"])
    ]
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
        lesson = Lesson(branches, folds.y, folds.groups, train, inner, is_supervised)
        fitted, decided = fit_classifier(classifier, decision, lesson)
        arrays = {}
        if name == folds.final:
            arrays = under("model/", fitted.state()) | under("decision/", decided.state())
            arrays["seconds"] = np.array(time.perf_counter() - start)
        if len(test):
            scores = fitted.scores([branch.take(test) for branch in branches(None)])
            arrays |= under(f"{name}/", outcomes(decided, scores, folds.y[test]))
        return arrays

    # Small fits run side by side. Large ones take turns, for memory, and use the threads within.
    small = largest <= (2000 if classifier.uses_kernel else 15_000)
    write_arrays(
        job.output["model"], stream(fit, folds.fits, min(6 if small else 1, len(folds.fits)))
    )


def _share_distances(upstreams: list[Upstream], training_rows: int) -> None:
    """Where they fit in memory and are mostly wanted, compute distances once for all folds."""
    room = SHARED_DISTANCE_BYTES
    for upstream in upstreams:
        if upstream.fixed and len(upstream.fixed) < 3 * training_rows:
            room -= 2 * len(upstream.fixed) ** 2
            if room > 0:
                upstream.fixed = upstream.fixed.sharing_distances()
