"""A change reruns what lies downstream of it, and nothing else."""

import os
import shutil
from collections import Counter
from dataclasses import asdict

import pandas as pd
import pytest
from PIL import Image
from support import ROOT, jobs_in, portrait, run, snakemake, snakemake_command, write_people

from facegender.features.recogniser import BUILTIN
from facegender.files.parquet import read_notes
from facegender.pipeline.config import Config

PAPERS = ["pca_lda", "fusion", "ridge_kl"]
REPORTS = {"metrics", "figures", "learned", "report", "gallery"}
ANSWERS = {"predict", "export", *REPORTS}
CLASSIFIERS = {"nearest", "svm", "ridge", "kernel_ridge"}
LEARNING = {"split", "pca", "lda", "olda", *CLASSIFIERS, *ANSWERS}
FACES = {
    "align",
    "pack",
    "copies",
    "preprocess",
    "pixels",
    "lbp",
    "gabor",
    "run_network",
    "pretrained_on",
    *LEARNING,
}
EVERYTHING = {"index", "manifest", *FACES}
SWEEP = {"s": {"method": "ridge_kl", "vary": {"ridge.penalty": [1]}}}


def ridge_kl(**changes):
    return {"ridge_kl": changes}


def local(**changes):
    return ridge_kl(branches={"local": changes})


# For each config key: a new value, and the rules that must then run.
CHANGES = [
    ("images", "photos/p0/..", set()),
    ("labels", "copy.csv", {"manifest", *LEARNING}),
    ("label_pattern", "(?P<subject>p[0-9]+)", {"manifest", *LEARNING}),
    ("gender_values", {"x": "male"}, {"manifest", *LEARNING}),
    ("columns", {"gender": "gender"}, {"manifest", *LEARNING}),
    ("encoding", "big5", {"manifest", *LEARNING}),
    ("name", "other", EVERYTHING),
    ("results", "elsewhere", EVERYTHING),
    ("targets", ["gender"], {"metrics", "figures", "report", "gallery"}),
    ("methods", PAPERS, REPORTS),
    ("detector", "haar", FACES),
    ("network", str(BUILTIN), {"run_network", "pretrained_on", "kernel_ridge", *ANSWERS}),
    ("device", "cpu", set()),
    ("max_skipped", 0.5, LEARNING),
    ("shard_size", 30, FACES),
    ("folds", 3, LEARNING),
    ("seed", 1, LEARNING),
    ("gender_split", "images", LEARNING),
    ("train_per_subject", 2, LEARNING),
    ("repeats", 3, {"report"}),
    ("false_accept", 0.1, CLASSIFIERS | ANSWERS),
    ("recipes", ridge_kl(ridge={"penalty": 3}), {"ridge", *ANSWERS}),
    ("recipes", ridge_kl(balance=False), {"ridge", *ANSWERS}),
    ("recipes", local(pca={"components": 9}), {"pca", "ridge", *ANSWERS}),
    ("recipes", local(root=False), {"pca", "ridge", *ANSWERS}),
    ("recipes", local(lbp={"grid": 7}), {"lbp", "pca", "ridge", *ANSWERS}),
    (
        "recipes",
        local(preprocess={"equalise": "hg"}),
        {"preprocess", "lbp", "pca", "ridge", *ANSWERS},
    ),
    ("recipes", {"deep": {"kernel_ridge": {"gamma": 2}}}, set()),
    ("training", {"epochs": 1}, set()),
    ("sweeps", SWEEP, {"ridge", "sweep"}),
    ("papers", SWEEP, set()),
]


def test_every_config_key_is_walked():
    assert {key for key, _, _ in CHANGES} == set(asdict(Config()))


@pytest.mark.parametrize(("key", "value", "rules"), CHANGES, ids=[key for key, _, _ in CHANGES])
def test_a_setting_reruns_exactly_its_dependants(trained, key, value, rules):
    shutil.copy(trained / "labels.csv", trained / "copy.csv")
    assert set(jobs_in(snakemake(trained, "--dry-run", **{key: value}))) - {"artifacts"} == rules


@pytest.mark.parametrize("setting", [{"gender_split": "images"}, {"train_per_subject": 2}])
def test_one_targets_protocol_leaves_the_other_alone(trained, setting):
    assert Counter(jobs_in(snakemake(trained, "--dry-run", **setting)))["split"] == 1


def test_a_second_run_does_nothing(trained):
    assert "Nothing to be done" in snakemake(trained)


@pytest.mark.parametrize(
    ("module", "rules"),
    [
        ("projections/olda.py", {"olda", "svm", *ANSWERS}),
        ("commands/predict.py", set()),
        ("features/pixels.py", {"pixels", "pca", "lda", "olda", "nearest", "svm", *ANSWERS}),
        ("reports/templates/report.html", {"learned", "report", "gallery"}),
    ],
)
def test_an_edit_to_a_stages_code_is_noticed(trained, tmp_path, module, rules):
    shutil.copytree(ROOT / "facegender", tmp_path / "facegender")
    with open(tmp_path / "facegender" / module, "a") as file:
        file.write("\n")
    output = run(
        snakemake_command("--dry-run"), trained, env=os.environ | {"PYTHONPATH": str(tmp_path)}
    )
    assert set(jobs_in(output)) == rules


def test_changed_images_and_labels(tmp_path):
    write_people(tmp_path)
    settings = {"methods": ["ridge_kl"], "targets": ["gender"], "shard_size": 20}
    results = tmp_path / "results" / "photos"

    def rerun():
        return set(jobs_in(snakemake(tmp_path, "predictions", **settings)))

    rerun()
    labels = tmp_path / "labels.csv"
    labels.write_text(labels.read_text().replace("p1,male", "p1,female"))
    assert rerun() == {"manifest", "split", "pca", "ridge", "predict"}
    predictions = pd.read_parquet(results / "predictions/gender/ridge_kl.parquet")
    assert set(predictions.truth[predictions.subject == "p1"]) == {"female"}

    Image.fromarray(portrait(0, 77)).save(tmp_path / "photos/p0/0.png")
    Image.fromarray(portrait(2, 77)).save(tmp_path / "photos/p2/new.png")
    (tmp_path / "photos/p5/1.png").unlink()
    assert "align" in rerun()
    assert read_notes(results / "faces/faces.parquet")["reused"] == 30
    snakemake(tmp_path, "predictions", name="fresh", **settings)
    for artifact in ("faces/crops.npy", "predictions/gender/ridge_kl.parquet"):
        assert (results / artifact).read_bytes() == (
            results.with_name("fresh") / artifact
        ).read_bytes()


def test_crops_removed_before_they_are_reused_are_made_again(tmp_path):
    write_people(tmp_path)
    crops = tmp_path / "results/photos/faces/crops.npy"
    snakemake(tmp_path, "faces")
    whole = crops.read_bytes()
    snakemake(tmp_path, "--notemp", "--force", "results/photos/faces/part-0000.npy")
    crops.unlink()
    assert "was removed during an unfinished run" in snakemake(tmp_path, "faces", fails=True)
    snakemake(tmp_path, "faces")
    assert crops.read_bytes() == whole


def test_a_new_sweep_value_computes_only_its_point(tmp_path):
    write_people(tmp_path)

    def sweep(*penalties):
        vary = {"ridge.penalty": penalties, "train_per_subject": [2, 3]}
        return jobs_in(
            snakemake(tmp_path, "sweeps", sweeps={"s": {"method": "ridge_kl", "vary": vary}})
        )

    assert Counter(sweep(0.1))["lbp"] == 1
    assert sweep(0.1, 10) == ["ridge", "ridge", "sweep"]
    table = pd.read_parquet(tmp_path / "results/photos/reports/sweeps/s.parquet")
    assert table[["ridge.penalty", "train_images"]].to_numpy().tolist() == [
        [0.1, 16],
        [0.1, 24],
        [10, 16],
        [10, 24],
    ]
    assert table.best_on_test.sum() == 1
    assert "chosen on test data" in (tmp_path / "results/photos/reports/sweeps/s.svg").read_text()


def test_fewer_shards_leave_no_old_ones_behind(tmp_path):
    write_people(tmp_path)
    for shard_size in (16, 32):
        snakemake(tmp_path, "features", methods=["ridge_kl"], shard_size=shard_size)
    assert len(pd.read_parquet(next(tmp_path.glob("results/photos/features/lbp-*")))) == 32
