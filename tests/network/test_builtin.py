"""The committed network, and the ready model."""

import re
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from skimage import data
from support import ROOT, facegender, run, snakemake, write_rows

import facegender as library
from facegender.features.recogniser import BUILTIN, Recogniser, open_recogniser


def copy_of(shared, name, labels, folder):
    for file in labels.file:
        (folder / "photos" / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(shared / "faces" / name / "images" / file, folder / "photos" / file)
    write_rows(folder / "labels.csv", [labels.columns, *labels.to_numpy()])


def test_it_is_small_and_has_no_output_for_race():
    assert BUILTIN.stat().st_size <= 5e6
    recogniser = open_recogniser("builtin")
    assert [recogniser.has(name) for name in ("gender", "hidden", "race")] == [True, True, False]


def test_another_file_is_refused():
    with pytest.raises(library.InputError, match="not an ONNX file that takes"):
        Recogniser(b"no")


def test_two_views_give_a_face_and_its_mirror_image_one_embedding():
    crop = library.Aligner("haar").transform([data.astronaut()])
    both = library.Network().transform(np.concatenate([crop, crop[:, :, ::-1]])).astype(float)
    assert both[0] @ both[1] == pytest.approx(1, abs=0.01)


def test_the_ready_model_needs_no_download_and_no_pytorch(tmp_path):
    Image.fromarray(data.astronaut()).save(tmp_path / "a.png")
    script = (
        "import sys, socket, facegender; socket.socket = None\n"
        "row = facegender.load('gender', detector='haar').predict('a.png').iloc[0]\n"
        "print(row.predicted, row.confidence > 0.8, 'torch' in sys.modules)"
    )
    assert run([sys.executable, "-c", script], tmp_path) == "female True False\n"
    (tmp_path / "gender").mkdir()
    assert "female" in facegender(tmp_path, "predict", "gender", "a.png", "--detector", "haar")


def test_a_model_folder_called_gender_wins(trained, tmp_path, monkeypatch):
    shutil.copytree(trained / "results/photos/models/gender/fusion", tmp_path / "gender")
    monkeypatch.chdir(tmp_path)
    assert library.load("gender").card["method"] == "fusion"


def test_a_stored_model_does_not_read_the_builtin_file(trained, monkeypatch):
    monkeypatch.delattr("facegender.features.recogniser._builtin")
    for target in ("gender", "identity"):
        model = library.load(trained / "results/photos/models" / target / "best")
        assert model.predict(trained / "photos/p0/0.png").predicted[0] in ("female", "p0")


def test_the_documented_opencv_lines(shared, yunet, tmp_path):
    page = (ROOT / "docs/network.md").read_text("utf-8")
    lines = re.search(r"## With OpenCV alone\n.*?```python\n(.*?)```", page, re.DOTALL)[1]
    for file in (BUILTIN, yunet):
        shutil.copy(file, tmp_path)
    labels = pd.read_csv(shared / "faces/lfw/labels.csv").groupby("gender").head(1).dropna()
    for file, gender in zip(labels.file, labels.gender, strict=True):
        shutil.copyfile(shared / "faces/lfw/images" / file, tmp_path / "photo.jpg")
        assert run([sys.executable, "-c", lines], tmp_path).split()[-2] == gender.lower()


def test_evaluate_leaves_out_what_the_network_was_trained_on(shared, yunet, tmp_path):
    labels = pd.read_csv(shared / "faces/fairface/labels.csv", dtype=str)
    copy_of(shared, "fairface", labels[labels.split == "train"][:100], tmp_path)
    arguments = ["--images", "photos", "--labels", "labels.csv", "--detector", yunet]
    output = facegender(tmp_path, "evaluate", "gender", *arguments, "--out", "out")
    assert "The network was trained on 80 of these images" in output
    tested = pd.read_parquet(tmp_path / "out/predictions/gender/ready.parquet")
    assert tested.file.str.contains(r"[05]\.jpg").all()


def test_best_is_not_tested_on_what_the_network_was_trained_on(shared, yunet, tmp_path):
    labels = pd.read_csv(shared / "faces/fairface/labels.csv", dtype=str)
    labels = labels[labels.split == "train"][:400]
    copy_of(shared, "fairface", labels, tmp_path)
    output = snakemake(tmp_path, detector=yunet, methods=["best", "ridge_kl"])
    assert "The method classical has nothing pretrained" in output
    tested = pd.read_parquet(tmp_path / "results/photos/predictions/gender/best.parquet")
    assert len(tested) > 10
    assert tested.file.str.contains(r"[05]\.jpg").all()

    copy_of(shared, "fairface", labels[:0], tmp_path)
    seen = labels[~labels.file.str.contains(r"[05]\.jpg")]
    write_rows(tmp_path / "labels.csv", [seen.columns, *seen.to_numpy()])
    assert "Use the method classical" in snakemake(tmp_path, detector=yunet, fails=True)


@pytest.mark.parametrize("swapped", [False, True])
def test_best_learns_the_labels_that_it_is_given(shared, yunet, tmp_path, swapped):
    labels = pd.read_csv(shared / "faces/london/labels.csv")[["file", "subject", "gender"]]
    if swapped:
        labels["gender"] = np.where(labels.gender.str.lower() == "male", "female", "male")
    else:
        drawn = np.random.default_rng(0).permutation(["female", "male"] * 51)
        labels["gender"] = drawn[pd.factorize(labels.subject)[0]]
    copy_of(shared, "london", labels, tmp_path)
    snakemake(tmp_path, "predictions", detector=yunet, methods=["best"], targets=["gender"])
    table = pd.read_parquet(tmp_path / "results/photos/predictions/gender/best.parquet")
    accuracy = (table.truth == table.predicted).mean()
    assert accuracy > 0.97 if swapped else accuracy == pytest.approx(0.5, abs=0.13)


def test_unnamed_people_are_kept_apart(shared, yunet, tmp_path):
    labels = pd.read_csv(shared / "faces/london/labels.csv").sample(frac=1, random_state=0)
    names = [f"{gender}/{number}.jpg" for number, gender in enumerate(labels.gender)]
    for name, file in zip(names, labels.file, strict=True):
        (tmp_path / "photos" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(shared / "faces/london/images" / file, tmp_path / "photos" / name)
    output = snakemake(tmp_path, detector=yunet, labels=None, methods=["ridge_kl"])
    assert 40 < int(re.search(r"found (\d+) groups", output)[1]) <= 112
    splits = pd.read_parquet(tmp_path / "results/photos/splits/gender.parquet")
    folds = splits[splits.role == "test"].set_index("file").fold[names]
    assert (folds.groupby(labels.subject.to_numpy()).nunique() > 1).sum() <= 3


def test_an_album_of_three_people(shared, yunet, tmp_path):
    labels = pd.read_csv(shared / "faces/lfw/labels.csv")
    sizes = labels.groupby("subject").file.transform("size")
    known = labels[labels.subject.isin(labels.subject[sizes >= 30].unique()[:3])]
    enrolled = known.groupby("subject").head(10)
    copy_of(
        shared, "lfw", pd.concat([enrolled, labels[sizes == 1][:1]])[["file", "subject"]], tmp_path
    )
    output = snakemake(tmp_path, detector=yunet, methods=["pca_lda", "best"])
    assert f"never recognised: {labels.subject[sizes == 1].iloc[0]}." in output

    def answers(model, rows, **options):
        paths = [shared / "faces/lfw/images" / file for file in rows.file]
        return model.predict(paths, **options).query("face == 0").reset_index()

    others, strangers = known.drop(enrolled.index), labels[sizes == 1][1:201]
    for method in ("pca_lda", "best"):
        model = library.load(tmp_path / "results/photos/models/identity" / method)
        assert (answers(model, strangers).status == "ok").mean() <= 0.1
    named = (answers(model, others).predicted == others.subject.to_numpy()).mean()
    reported = pd.read_parquet(tmp_path / "results/photos/reports/metrics.parquet").iloc[-1]
    assert named >= 0.9
    assert reported.named_rightly == pytest.approx(named, abs=0.1)

    unknown = answers(model, strangers).query("predicted == 'unknown'")
    assert unknown.guess.isin(model.classes).all()
    lenient = answers(model, strangers, false_accept=0.5).loc[unknown.index]
    assert ((lenient.status == "ok") == (unknown.score >= 0.5)).all()
