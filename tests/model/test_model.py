import io
import json
import pickle
import shutil
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from skimage import data
from sklearn.decomposition import PCA
from support import METHODS, portrait, snakemake, write_people, write_rows

import facegender
from facegender.model.format import _checksum

FORMAT_1 = Path(__file__).parent / "format_1.zip"


@pytest.fixture
def copied(trained, tmp_path):
    return shutil.copytree(trained / "results/photos/models/gender/fusion", tmp_path / "model")


@pytest.mark.parametrize("method", METHODS)
def test_new_photos_of_known_people(trained, method):
    model = facegender.load(trained / "results/photos/models/identity" / method)
    table = model.predict([portrait(person, shot=50) for person in range(12)])
    assert (table.predicted == [f"p{person}" for person in range(12)]).all()


@pytest.mark.parametrize("method", ["ridge_kl", "best"])
def test_strangers_are_unknown(trained, method):
    model = facegender.load(trained / "results/photos/models/identity" / method)
    table = model.predict(np.stack([portrait(person) for person in range(100, 160)]))
    assert (table.predicted == "unknown").mean() > 0.8


def test_a_model_of_ready_crops_does_not_label_other_pictures(copied):
    uncropped = np.pad(portrait(1), 50, mode="edge")
    pictures = [uncropped, data.rocket(), data.grass(), np.zeros((64, 64), np.uint8), portrait(99)]
    assert facegender.load(copied).predict(pictures).predicted.notna().tolist() == [False] * 4 + [
        True
    ]


def test_paths_folders_and_arrays_agree(copied, trained):
    model, folder = facegender.load(copied), trained / "photos" / "p3"
    answers = [model.predict(x) for x in (folder, folder / "0.png", portrait(3), [portrait(3)])]
    assert [len(table) for table in answers] == [5, 1, 1, 1]
    assert [table.confidence[0] for table in answers] == pytest.approx(
        [answers[0].confidence[0]] * 4
    )
    assert model.predict("nowhere.jpg").status[0].startswith("missing")


def assert_predict_gives_the_pipelines_answers(folder, target):
    for method in METHODS:
        expected = pd.read_parquet(folder / f"results/photos/predictions/{target}/{method}.parquet")
        model = facegender.load(folder / "results/photos/models" / target / method)
        table = model.predict(folder / "photos" / file for file in expected.file).query("face == 0")
        assert table.predicted.tolist() == expected.predicted.tolist()
        np.testing.assert_allclose(table.confidence, expected.confidence, atol=1e-3)
    return model


def test_predict_reproduces_the_pipeline_for_any_column(tmp_path):
    write_people(tmp_path, people=36, each=1)
    rows = [[f"p{p}/0.png", "abc"[p // 2 % 3], "test" if p > 23 else "train"] for p in range(36)]
    write_rows(tmp_path / "labels.csv", [["file", "Team", "split"], *rows])
    output = snakemake(tmp_path, targets=["Team"])
    assert "team: tested on the split given in the labels" in output
    assert assert_predict_gives_the_pipelines_answers(tmp_path, "team").classes == ["a", "b", "c"]


def test_predict_reproduces_the_pipeline_on_photos(shared, yunet, tmp_path):
    labels = pd.read_csv(shared / "faces/fairface/labels.csv").groupby("split").head(60)
    for file in labels.file:
        (tmp_path / "photos" / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(shared / "faces/fairface/images" / file, tmp_path / "photos" / file)
    write_rows(tmp_path / "labels.csv", [labels.columns, *labels.to_numpy()])
    snakemake(tmp_path, "predictions", "models", detector=yunet)
    model = assert_predict_gives_the_pipelines_answers(tmp_path, "gender")
    row = model.predict(data.rocket()).iloc[0]
    assert (row.status, pd.isna(row.predicted)) == ("no face found", True)


def test_a_model_holds_only_arrays_json_and_its_card(copied):
    assert sorted(file.name for file in copied.glob("[!.]*")) == [
        "CARD.md",
        "arrays.npz",
        "model.json",
    ]
    with np.load(copied / "arrays.npz", allow_pickle=False) as arrays:
        assert all(arrays[name].dtype != object for name in arrays)
    assert "cannot know a person's gender" in (copied / "CARD.md").read_text()
    assert str(copied.parents[1]) not in (copied / "model.json").read_text()


def edit_json(folder, **changes):
    path = folder / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda m: edit_json(m, format=3), "newer.*upgrade"),
        (lambda m: edit_json(m, classes=["male", "female"]), "damaged"),
        (lambda m: (m / "model.json").write_text("{"), "damaged"),
        (lambda m: (m / "model.json").write_text("[]"), "damaged"),
        (lambda m: (m / "arrays.npz").write_bytes((m / "arrays.npz").read_bytes()[:-9]), "damaged"),
        (lambda m: (m / "arrays.npz").unlink(), "damaged"),
        (lambda m: (m / "model.json").unlink(), "not a model folder"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(copied, harm, message):
    harm(copied)
    with pytest.raises(facegender.InputError, match=message):
        facegender.load(copied)


def test_a_detector_that_frames_faces_differently_is_refused(copied):
    with pytest.raises(facegender.InputError, match="trained on ready crops"):
        facegender.load(copied, detector="haar")


@pytest.mark.parametrize("name", ["svm", "ridge", "nearest", "kernel_ridge"])
def test_models_of_format_1_still_give_their_answers(name, tmp_path):
    """The archive is what the first release wrote, from synthetic images. Never remake it."""
    shutil.unpack_archive(FORMAT_1, tmp_path)
    expected = json.loads((tmp_path / "answers.json").read_text())[name]
    crops = np.stack([np.array(Image.open(tmp_path / f"{n}.png")) for n in range(3)])
    model = facegender.load(tmp_path / name)
    table = model.predict(crops)
    assert table.predicted.tolist() == expected["predicted"]
    np.testing.assert_allclose(table.confidence, expected["confidence"], atol=5e-3)
    scores = model.judge(facegender.Aligner("none").transform(crops), np.zeros((3, 6))).scores
    np.testing.assert_allclose(scores, expected["scores"], atol=5e-3)


def test_models_of_format_1_detect_to_the_last_digit_as_opencv_does(yunet, tmp_path):
    shutil.unpack_archive(FORMAT_1, tmp_path)
    folder = tmp_path / "ridge"
    with np.load(folder / "arrays.npz") as stored:
        arrays = dict(stored, detector=np.fromfile(yunet, np.uint8))
    np.savez(folder / "arrays.npz", **arrays)
    description = json.loads((folder / "model.json").read_text()) | {"detector": "yunet"}
    del description["checksum"]
    description["checksum"] = _checksum(description, folder)
    (folder / "model.json").write_text(json.dumps(description))

    view = data.astronaut()[:256, 96:352]
    expected = cv2.FaceDetectorYN.create(yunet, "", (256, 256), 0.7).detect(view[..., ::-1].copy())
    for detector in (None, yunet):
        found = facegender.load(folder, detector).detector._detect(view)
        np.testing.assert_array_equal(found, expected[1])


@pytest.mark.parametrize("target", ["gender", "identity"])
def test_the_card_carries_the_reports_caveats(trained, target):
    findings = pd.read_parquet(trained / "results/photos/reports/tables/findings.parquet")
    _verdict, *caveats = findings.query("target == @target and topic == 'answer'").text
    card = (trained / "results/photos/models" / target / "fusion/CARD.md").read_text()
    assert "too few" in caveats[0].lower()
    assert caveats[0] in " ".join(card.split())


def test_bytes_files_and_pillow_images_agree_with_paths(copied, trained):
    model, path = facegender.load(copied), trained / "photos/p3/0.png"
    with path.open("rb") as file, Image.open(path) as image:
        table = model.predict([path, path.read_bytes(), file, image])
        assert len(model.predict(image)) == len(model.predict(path.read_bytes())) == 1
    assert table.confidence.tolist() == pytest.approx([table.confidence[0]] * 4)


@pytest.mark.parametrize("other", [None, 3, {"a": 1}, [[1, 2]], io.StringIO("a.jpg")])
def test_anything_else_is_refused(copied, other):
    with pytest.raises(facegender.InputError, match="predict takes paths"):
        facegender.load(copied).predict(other)


@pytest.mark.parametrize("name", ["gender/best", "identity/best", "identity/pca_lda"])
def test_a_model_can_be_sent_to_another_process(trained, name):
    model = facegender.load(trained / "results/photos/models" / name)
    expected = model.predict(portrait(3, 70))
    assert pickle.loads(pickle.dumps(model)).predict(portrait(3, 70)).equals(expected)


def test_each_folds_model_can_be_loaded(trained):
    run = trained / "results/photos"
    chain = pd.read_parquet(run / "artifacts.parquet").query(
        "target == 'gender' and method == 'ridge_kl'"
    )
    path = {step: run / place for step, place in zip(chain.step, chain.path, strict=True)}
    features = np.sqrt(np.stack(pd.read_parquet(path["lbp"])["values"]), dtype="float32")
    fold = pd.read_parquet(path["split"]).query("fold == 1")
    train, test = (fold[fold.role == role] for role in ("train", "test"))
    pca, ridge = (facegender.load_stage(path[step], fold=1) for step in ("pca", "ridge"))
    reference = PCA(5, svd_solver="full").fit(features[train.row]).explained_variance_
    np.testing.assert_allclose(pca.eigenvalues_[:5], reference, rtol=1e-3)
    assert ridge.predict(pca.transform(features[test.row])).tolist() == test.y.tolist()

    chosen = pd.read_parquet(run / "reports/tables/chosen.parquet")
    penalty = chosen.query("target == 'gender' and method == 'ridge_kl' and option == 'penalty'")
    assert penalty[penalty.fold == 1].value.item() == ridge.penalty
    assert '"ridge.penalty"' in (path["export"] / "CARD.md").read_text()
