"""The jobs that learn, run on features made by hand."""

import numpy as np
import pytest

from facegender import Lda, Svm
from facegender.files.packs import read_arrays_under
from facegender.files.parquet import write_features
from facegender.learning.protocol import Protocol
from facegender.learning.samples import Sample
from facegender.learning.target import GENDER
from facegender.pipeline.fits import Folds
from facegender.pipeline.job import Job
from facegender.pipeline.predictions import read_predictions
from facegender.pipeline.splits_file import write_splits


class Stages:
    """Images with alternating labels, in five folds."""

    def __init__(self, folder, count):
        self.folder, self.y, self.splits = folder, np.arange(count) % 2, str(folder / "splits")
        self.random, self.made = np.random.default_rng(0), 0
        samples = [Sample(str(row), "fm"[label]) for row, label in enumerate(self.y)]
        cohort = Protocol(GENDER).cohort(samples)
        write_splits(self.splits, samples, cohort, Protocol(GENDER).splits(cohort), target="gender")

    def features(self, width, signal):
        values = self.random.normal(size=(len(self.y), width)) + signal * self.y[:, None]
        path = self._new(".parquet")
        write_features(path, list(map(str, self.y)), values.astype(np.float32))
        return path

    def run(self, job, step, *branches, supervised=False, **options):
        settings = {"job": job, "step": step, "options": options, "final": True, "decision": {}}
        settings |= {"roots": [False] * len(branches), "supervised": supervised}
        inputs = {f"branch{number}": path for number, path in enumerate(branches)}
        path = self._new(".npz")
        Job(settings, inputs | {"splits": self.splits}, {"model": path}).run()
        return path

    def accuracy_and_confidence(self, stage):
        answers, _ = read_predictions(stage, self.splits)
        return np.mean(answers["truth"] == answers["predicted"]), answers["confidence"].mean()

    def _new(self, suffix):
        self.made += 1
        return str(self.folder / f"{self.made}{suffix}")


@pytest.mark.parametrize("chain", [["lda"], ["olda"], ["lda", "olda"]])
def test_no_projection_has_seen_the_labels_that_an_inner_fold_holds_out(tmp_path, chain):
    stages = Stages(tmp_path, 200)
    path = stages.features(100, signal=0)
    for step in chain:
        path = stages.run("project", step, path)
    stored, held_out = read_arrays_under(path, "final/"), []
    for number, split in enumerate(Folds.read(stages.splits, True).inner("final")):
        fit = Lda().fit(stored[f"inner{number}/values"][split.train], stages.y[split.train])
        values = fit.transform(stored[f"inner{number}/values"])[:, 0]
        towards_one = np.sign(values[split.train] @ stages.y[split.train])
        held_out += list((towards_one * values[split.test] > 0) == stages.y[split.test])
    assert np.mean(held_out) == pytest.approx(0.5, abs=0.1)
    assert abs(np.corrcoef(stored["values"][:, 0], stages.y)[0, 1]) > 0.6


@pytest.mark.parametrize("classifier", ["ridge", "kernel_ridge"])
def test_a_projection_of_noise_does_not_win_the_tuning(tmp_path, classifier):
    stages = Stages(tmp_path, 250)
    signal = stages.features(20, signal=0.35)
    noise = stages.run("project", "olda", stages.features(120, signal=0))
    alone, fused = (
        stages.accuracy_and_confidence(stage)[0]
        for stage in (
            stages.run("classify", classifier, signal),
            stages.run("classify", classifier, noise, signal, supervised=True),
        )
    )
    assert fused > alone - 0.04 > 0.65


@pytest.mark.parametrize("limit", [300, 350])
def test_past_the_exact_limit_no_fit_is_exact(tmp_path, monkeypatch, limit):
    """Inner folds train on 256 rows, folds on 320 and the stored model on 400."""
    monkeypatch.delattr(Svm, "_solve")
    stages = Stages(tmp_path, 400)
    stage = stages.run("classify", "svm", stages.features(30, 0.4), exact_limit=limit, landmarks=99)
    accuracy, confidence = stages.accuracy_and_confidence(stage)
    assert confidence == pytest.approx(accuracy, abs=0.03)
