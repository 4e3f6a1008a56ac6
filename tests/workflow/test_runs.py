"""Whole runs, on good input and on bad."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from support import (
    METHODS,
    gender_of,
    jobs_in,
    portrait,
    snakemake,
    write_images,
    write_people,
    write_rows,
)

from facegender.files.packs import read_arrays_under
from facegender.pipeline.plan import LITTLE_DATA


def predictions(folder, name="photos"):
    files = sorted((folder / "results" / name / "predictions").glob("*/*.parquet"))
    return {(file.parent.name, file.stem): pd.read_parquet(file) for file in files}


def test_every_method_learns_both_targets(trained):
    metrics = pd.read_parquet(trained / "results/photos/reports/metrics.parquet")
    assert list(metrics.method) == METHODS * 2
    assert metrics.balanced_accuracy.min() > 0.9
    for (_, row), table in zip(
        metrics.sort_values(["target", "method"]).iterrows(),
        predictions(trained).values(),
        strict=True,
    ):
        assert row.accuracy == (table.truth == table.predicted).mean()


def test_lbp_features_are_raw_counts(trained):
    for folder in (trained / "results/photos/features").glob("lbp-*"):
        table = pd.read_parquet(folder)
        assert table.file.is_unique
        (side,) = set(np.sqrt(np.stack(table["values"]).sum(1)))
        assert side in (60, 62, 64)


def test_orl_needs_no_settings_and_meets_its_bar(tmp_path):
    output = snakemake(
        tmp_path,
        images=None,
        labels=None,
        detector=None,
        methods=["ridge_kl"],
        train_per_subject=5,
        repeats=20,
    )
    assert "Report: results/orl/reports/report.html" in output
    assert "Too few people to support a conclusion about: female (4)" in output
    table = predictions(tmp_path, "orl")["identity", "ridge_kl"]
    assert len(table) == pytest.approx(4000, abs=40)  # two frames of a burst stay together
    assert (table.truth == table.predicted).mean() >= 0.985


def test_cores_shards_and_an_archive_change_no_prediction(trained, tmp_path):
    shutil.copy(trained / "labels.csv", tmp_path)
    shutil.make_archive(str(tmp_path / "photos"), "zip", trained / "photos")
    snakemake(tmp_path, "predictions", cores=1, images="photos.zip", shard_size=40)
    for key, table in predictions(trained).items():
        pd.testing.assert_frame_equal(predictions(tmp_path)[key], table, check_exact=True)


def test_learned_stages_give_the_same_bits_on_two_threads_as_on_one(tmp_path):
    images = {f"{gender_of(p)}/{p}.png": portrait(p) for p in range(LITTLE_DATA)}
    write_images(tmp_path / "photos", images)
    branch = {"preprocess": {"size": 16}, "pixels": {}, "pca": {"components": 40}}
    recipe = {"branches": {"a": branch}, "kernel_ridge": {"gamma": 1}}
    settings = {"labels": None, "folds": 2, "methods": ["small"], "recipes": {"small": recipe}}
    output = snakemake(tmp_path, "predictions", **settings)
    assert re.search(r"rule kernel_ridge:\n(    .*\n)*    threads: 2", output)
    stages = list(tmp_path.glob("results/photos/models/stages/gender/*.npz"))
    on_two = [read_arrays_under(stage, "") for stage in stages]
    snakemake(tmp_path, "predictions", "--forcerun", "pca", cores=1, **settings)
    for stage, expected in zip(stages, on_two, strict=True):
        untimed = {"seconds": 0}
        np.testing.assert_equal(read_arrays_under(stage, "") | untimed, expected | untimed)


def test_labels_drawn_at_random_for_each_person_give_chance(tmp_path):
    write_people(tmp_path, people=120, each=3)
    drawn = np.random.default_rng(0).choice(["female", "male"], 120)
    write_rows(
        tmp_path / "labels.csv",
        [["subject", "gender"], *([f"p{p}", g] for p, g in enumerate(drawn))],
    )
    snakemake(tmp_path, "predictions", targets=["gender"])
    accuracies = {key: (t.truth == t.predicted).mean() for key, t in predictions(tmp_path).items()}
    assert list(accuracies.values()) == pytest.approx([0.5] * 4, abs=0.12)


def test_bad_images_are_listed_and_odd_text_stays_text(tmp_path):
    write_people(tmp_path)
    odd = 'it\'s {a} "$(touch x)" 照片'
    photos = (tmp_path / "photos").rename(tmp_path / odd)
    (photos / "p0/0.png").write_bytes((photos / "p0/0.png").read_bytes()[:300])
    (photos / "p1/0.png").unlink()
    (photos / "=1+1.png").write_bytes(b"")
    Image.fromarray(portrait(50)).save(photos / "stray.png")
    labels = tmp_path / "labels.csv"
    labels.write_text(
        labels.read_text().replace(",p2,", ",<script>$\\x$,").replace("indoor", "<b>in")
    )
    output = snakemake(tmp_path, images=str(photos), name="odd run", methods=["ridge_kl"])

    reports = tmp_path / "results/odd run/reports"
    reasons = pd.read_csv(reports / "skipped.csv").set_index("file").reason.str.split(":").str[0]
    assert reasons.to_dict() == {
        "'=1+1.png": "unreadable",
        "p0/0.png": "unreadable",
        "p1/0.png": "missing",
        "stray.png": "gender",
    }
    assert "4 of 34 images skipped" in output
    page = (reports / "report.html").read_text("utf-8")
    assert "&lt;script&gt;" in page
    assert "<script>" not in page
    assert "<b>in" not in page
    assert not list(tmp_path.rglob("x"))


def test_a_large_loss_stops_the_run_with_its_cause(tmp_path):
    write_people(tmp_path)
    for file in (tmp_path / "photos").rglob("*.png"):
        Image.new("L", (64, 64)).save(file)
    output = snakemake(tmp_path, detector="haar", methods=["ridge_kl"], fails=True)
    assert "32 of 32 labelled images would be skipped (no face found" in output
    assert "detector=none" in output
    assert "pca" not in jobs_in(output)


def test_an_unsupported_target_is_left_out_or_refused(tmp_path):
    write_people(tmp_path, people=9, each=1)
    assert "Left out identity: 9 of 9 people have only one image" in snakemake(
        tmp_path, "--dry-run"
    )
    output = snakemake(tmp_path, targets=["identity"], fails=True)
    assert "cannot train identity" in output
    assert not jobs_in(output)


def test_a_misspelt_key_is_refused_before_any_job(tmp_path):
    output = snakemake(tmp_path, sede=1, fails=True)
    assert "facegender: sede: unknown name; did you mean seed?" in output.splitlines()
    assert not (tmp_path / "results").exists()


def test_the_papers_experiments(tmp_path):
    write_people(tmp_path, people=6, each=3)
    small = {
        "pca_lda_lighting": {
            "vary": {"train_size": [6, 100], "global.preprocess.equalise": ["hg"]}
        },
        "fusion_blocks": {"vary": {"local.lbp.grid": [2]}},
        "fusion_components": None,
        "ridge_kl_matching": {"vary": {"train_per_subject": [2, 3]}},
    }
    output = snakemake(tmp_path, "papers", papers=small)
    assert "6 of 6 people have fewer than 4 images" in output
    folder = tmp_path / "results/photos/reports/papers"
    assert {file.stem: len(pd.read_parquet(file)) for file in folder.glob("*.parquet")} == {
        "pca_lda_lighting": 2,
        "fusion_blocks": 3,
        "ridge_kl_matching": 4,
    }
    assert (folder / "pictures/lighting_variants.pdf").exists()


def test_snakemakes_own_report(trained, tmp_path):
    snakemake(trained, "--report", str(tmp_path / "run.zip"))
    shutil.unpack_archive(tmp_path / "run.zip", tmp_path)
    assert list(tmp_path.rglob("roc.svg"))
