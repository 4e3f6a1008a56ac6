from importlib.util import find_spec

import numpy as np
import pytest
from support import portrait, snakemake, write_people

import facegender
from facegender.learning.held_back import opinion_folds
from facegender.network.lessons import Labelling
from facegender.network.second_teacher import OPINION_SHARE, softened


def softened_labels(values, features, train, people):
    labelling = Labelling.of("gender", values, 1.0)
    return softened(labelling, features, features, *opinion_folds(labelling, train, people)).targets


def test_a_wrong_label_is_doubted_and_only_training_labels_move():
    random, y = np.random.default_rng(0), np.arange(200) % 2
    features = random.normal(y[:, None], 0.5, (200, 10))
    values = ["fm"[label] for label in y]
    values[0], values[1], values[198] = "m", None, "m"
    targets = softened_labels(values, features, np.arange(190), np.arange(200))
    assert targets[0, 0] == pytest.approx(OPINION_SHARE, abs=0.1)
    assert targets[1].tolist() == [0, 0]
    assert targets[198].tolist() == [0, 1]
    assert (targets[2:190].argmax(1) == y[2:190]).all()
    np.testing.assert_allclose(targets[2:].sum(1), 1, rtol=1e-6)


def test_an_opinion_is_formed_without_the_persons_own_labels():
    random, people = np.random.default_rng(0), np.arange(400) // 2
    features, y = random.normal(size=(200, 10))[people], random.integers(2, size=200)[people]
    targets = softened_labels(["fm"[label] for label in y], features, np.arange(400), people)
    assert targets[np.arange(400), y].mean() == pytest.approx(1 - OPINION_SHARE / 2, abs=0.02)


def test_too_few_people_are_refused():
    with pytest.raises(facegender.InputError, match="needs 5 people with each of two values"):
        softened_labels(list("ffmmmmmm"), np.eye(8), np.arange(8), np.arange(8))


@pytest.mark.skipif(
    not (find_spec("transformers") and find_spec("onnxscript")),
    reason="needs the deep and network extras",
)
def test_a_network_learns_with_a_second_teacher(tmp_path):
    write_people(tmp_path, people=30, each=1)
    training = {"second_teacher": "facebook/dinov2-small", "epochs": 20}
    snakemake(tmp_path, "network", training=training | {"labels": {"gender": 2}})
    network = facegender.Network(["gender", "embedding"])
    network.use(tmp_path / "results/photos/network/network.onnx")
    values = network.transform(np.stack([portrait(0), portrait(1)]))
    assert values.shape == (2, 2 + 128)
    np.testing.assert_allclose(values[:, :2].sum(1), 1, atol=0.01)
