"""The parts of training, and `snakemake network` on a miniature."""

import os
import signal
import subprocess

import numpy as np
import pandas as pd
import pytest
from support import gender_of, portrait, snakemake, snakemake_command, write_images, write_rows

import facegender
from facegender.errors import InputError
from facegender.learning.held_back import train_and_held_back
from facegender.learning.samples import Sample

torch = pytest.importorskip("torch", reason="needs the network extra")
pytest.importorskip("onnxscript", reason="needs the network extra")

from facegender.network.calibration import calibrated_sharpness  # noqa: E402
from facegender.network.lessons import Imitation, Labelling, Lessons  # noqa: E402
from facegender.network.muon import orthogonalised  # noqa: E402
from facegender.network.training import Trainer  # noqa: E402


@pytest.mark.parametrize("shape", [(20, 60), (60, 20)])
def test_orthogonalising_nears_the_svds_factors(shape):
    matrix = np.random.default_rng(0).normal(size=shape)
    left, _, right = np.linalg.svd(matrix, full_matrices=False)
    between = left.T @ orthogonalised(torch.tensor(matrix)).numpy() @ right.T
    np.testing.assert_allclose(between, np.eye(20), atol=0.33)
    np.testing.assert_allclose(between, np.diag(between.diagonal()), atol=1e-6)


def test_calibration_recovers_a_known_temperature():
    random = np.random.default_rng(0)
    leads = random.normal(0, 2, 20_000)
    y = (random.random(20_000) < 1 / (1 + np.exp(-1.7 * leads))).astype(int)
    logits = np.column_stack([np.zeros(20_000), leads])
    assert calibrated_sharpness(logits, y) == pytest.approx(1.7, rel=0.05)


def test_test_images_and_their_copies_are_neither_trained_on_nor_held_back():
    samples = [Sample(str(n), "f", f"p{n // 2}", photo=n) for n in range(60)]
    samples += [Sample("t", "f", split="test", photo=7)]
    roles = train_and_held_back(samples, None, 0)
    assert sorted([*roles.train, *roles.test]) == [n for n in range(60) if n != 7]
    assert set(roles.train // 2).isdisjoint(roles.test // 2)
    with pytest.raises(InputError, match="0 of the 59 faces would be held back"):
        train_and_held_back(samples, "nothing", 0)


@pytest.mark.parametrize("bfloat16", [False, True])
def test_a_resumed_run_ends_with_the_same_weights(tmp_path, monkeypatch, bfloat16):
    monkeypatch.setattr("facegender.network.training.has_bfloat16", lambda device: bfloat16)
    crops = facegender.Aligner("none").transform([portrait(person) for person in range(6)])
    labelling = Labelling.of("gender", [*map(gender_of, range(5)), None], 1.0)
    taught = np.random.default_rng(0).normal(size=(6, 8)).astype(np.float32)
    lessons = Lessons(crops, [Imitation(taught, 6.0)], [labelling], np.arange(4), np.arange(4, 6))

    def kill(line):
        raise KeyboardInterrupt

    whole, resumed, lines = Trainer(lessons, 2, 0), Trainer(lessons, 2, 0), []
    whole.run(tmp_path / "a.pt", lines.append)
    with pytest.raises(KeyboardInterrupt):
        Trainer(lessons, 2, 0).run(tmp_path / "b.pt", kill)
    resumed.run(tmp_path / "b.pt", lines.append)
    assert lines[2] == "Resuming after epoch 1 of 2"
    torch.testing.assert_close(resumed.best, whole.best, rtol=0, atol=0)


def test_a_users_own_network_is_trained_resumed_and_used(tmp_path):
    write_images(tmp_path / "photos", {f"{p}.png": portrait(p) for p in range(150)})
    rows = [[f"{p}.png", gender_of(p), "train" if p < 120 else "test"] for p in range(150)]
    write_rows(tmp_path / "labels.csv", [["file", "gender", "split"], *rows])
    settings = {"training": {"epochs": 16, "held_back": r"^\d?\d?[05]\.png"}}
    command = snakemake_command("network", **settings)
    with subprocess.Popen(
        command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        assert any(line.startswith("Epoch 2 of 16") for line in process.stderr)
        os.killpg(process.pid, signal.SIGKILL)
    assert "Resuming after epoch" in snakemake(tmp_path, "network", **settings)

    network = "results/photos/network/network.onnx"
    assert b"site-packages" not in (tmp_path / network).read_bytes()
    output = snakemake(tmp_path, methods=["best"], network=network)
    assert "was trained on 96 of these 150 images" in output
    (row,) = pd.read_parquet(tmp_path / "results/photos/reports/metrics.parquet").itertuples()
    assert (row.predictions, row.accuracy) == (30, 1)
    (tmp_path / network).unlink()
    model = facegender.load(tmp_path / "results/photos/models/gender/best")
    assert model.predict([portrait(300), portrait(301)]).predicted.tolist() == ["female", "male"]
