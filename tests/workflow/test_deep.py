from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from support import facegender, snakemake, write_people

from facegender import Embedding, InputError


@pytest.mark.skipif(not find_spec("transformers"), reason="needs the deep extra")
def test_deep_trains_and_predicts_with_the_real_model(tmp_path):
    write_people(tmp_path, people=9, each=2)
    snakemake(tmp_path, methods=["deep"], targets=["gender"])
    assert pd.read_parquet(tmp_path / "results/photos/reports/metrics.parquet").accuracy[0] > 0.8
    facegender(
        tmp_path,
        "predict",
        "results/photos/models/gender/deep",
        "photos/p0",
        "photos/p1",
        "--out",
        "o.csv",
    )
    assert pd.read_csv(tmp_path / "o.csv").predicted.tolist() == ["female"] * 2 + ["male"] * 2


TINY = {
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
}
IMAGES = {**TINY, "image_size": 32, "patch_size": 8}


def tiny_model(folder, kind, **settings):
    transformers = pytest.importorskip("transformers", reason="needs the deep extra")
    transformers.AutoModel.from_config(
        transformers.AutoConfig.for_model(kind, **settings)
    ).save_pretrained(folder)
    (folder / "preprocessor_config.json").write_text('{"image_mean": [0.5, 0.5, 0.5]}')
    return Embedding(str(folder), grid=2)


@pytest.mark.parametrize("size", [32, 48])
@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("clip", {"vision_config": IMAGES, "text_config": TINY}),
        ("siglip", {"vision_config": IMAGES, "text_config": TINY}),
        ("vit", IMAGES),
        ("resnet", {"hidden_sizes": [8, 16], "depths": [1, 1], "embedding_size": 8}),
    ],
)
def test_each_class_of_model_gives_steady_features(tmp_path, kind, settings, size):
    step = tiny_model(tmp_path, kind, **settings)
    images = np.random.default_rng(0).integers(0, 256, (2, size, size, 3), np.uint8)
    assert step.transform(images).shape == (2, 16 * 4)
    np.testing.assert_array_equal(step.transform(images)[::-1], step.transform(images[::-1]))


@pytest.mark.parametrize(
    ("kind", "settings", "message"),
    [("vit_mae", IMAGES, "at random"), ("bert", TINY, "gives no feature map")],
)
def test_a_model_that_cannot_serve_is_refused(tmp_path, kind, settings, message):
    with pytest.raises(InputError, match=message):
        tiny_model(tmp_path, kind, **settings).transform(np.zeros((1, 32, 32, 3), np.uint8))


@pytest.mark.skipif(bool(find_spec("timm")), reason="timm is installed")
def test_a_timm_model_is_refused(tmp_path):
    step = tiny_model(tmp_path, "vit", **IMAGES)
    (tmp_path / "config.json").write_text('{"architecture": "resnet18", "pretrained_cfg": {}}')
    with pytest.raises(InputError, match="needs timm"):
        step.transform(np.zeros((1, 32, 32, 3), np.uint8))


def test_a_device_that_is_not_there_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("FACEGENDER_DEVICE", "abacus")
    with pytest.raises(InputError, match="device: PyTorch cannot use 'abacus'"):
        tiny_model(tmp_path, "vit", **IMAGES).transform(np.zeros((1, 32, 32, 3), np.uint8))
