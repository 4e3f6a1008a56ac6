"""Fit a projection on each training set, and map every face through it."""

import time
from dataclasses import replace

import numpy as np

from facegender.files.packs import write_arrays
from facegender.numerics.arrays import Array
from facegender.numerics.threads import stream
from facegender.pipeline.fits import Folds, Upstream, values_name
from facegender.pipeline.job import Job
from facegender.pipeline.stage_files import kept_of
from facegender.registry import step_class

MOST_ROWS_SIDE_BY_SIDE = 30_000


def run(job: Job) -> None:
    step = step_class(job.settings["step"])(**job.settings["options"])
    folds = Folds.read(job.input["splits"], job.settings["final"], job.input.get("pretrained_on"))
    upstream = Upstream(job.paths("branch0"), job.settings["roots"][0])

    def fit(name: str) -> dict[str, Array]:
        start = time.perf_counter()
        read, train = upstream.reader(name), folds.fits[name].train
        features = read(None)
        fitted = replace(step).fit(features.take(train), folds.y[train])
        arrays = {values_name(name, None): fitted.transform(features)}
        # A projection that has seen a row's label flatters it, so inner folds need their own.
        for number, split in enumerate(folds.inner(name) if step.supervised else []):
            inner = replace(step).fit(read(number).take(split.train), folds.y[split.train])
            arrays[values_name(name, number)] = inner.transform(read(number))
        if name == folds.final:
            arrays["seconds"] = np.array(time.perf_counter() - start)
        return arrays | kept_of(name, name == folds.final, step, fitted)

    most = 6 if len(folds.y) <= MOST_ROWS_SIDE_BY_SIDE else 1
    write_arrays(job.output["model"], stream(fit, folds.fits, min(most, len(folds.fits))))
