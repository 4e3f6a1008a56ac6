"""A result is never stale, and a user's work is never lost."""

import json
import os
import resource
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from support import (
    LOG_MARK,
    ROOT,
    jobs_in,
    portrait,
    run,
    snakemake,
    snakemake_command,
    write_people,
)

from facegender.files.packs import read_images
from facegender.files.parquet import read_columns
from facegender.pipeline import code_digest
from facegender.pipeline.job import Job
from facegender.pipeline.layers import gathered, sealed
from facegender.pipeline.upkeep import claim

RECIPE = {"branches": {"a": {"preprocess": {"size": 16}, "pixels": {}}}, "ridge": {"penalty": 1}}
SMALL = {"methods": ["one"], "targets": ["gender"], "recipes": {"one": RECIPE, "two": RECIPE}}
MODEL, ANSWERS = "models/gender/one", "predictions/gender/one.parquet"


def with_penalty(penalty):
    return SMALL | {"recipes": {"one": RECIPE | {"ridge": {"penalty": penalty}}}}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    write_people(folder)
    snakemake(folder, **SMALL | {"methods": ["one", "two"]})
    return folder


@pytest.fixture
def results(finished, tmp_path):
    """A copy of a finished run, with new times on its files and none of Snakemake's notes."""
    shutil.copytree(finished / "results", tmp_path / "results", copy_function=shutil.copyfile)
    return tmp_path / "results/photos"


@pytest.fixture
def same(finished):
    return {"images": str(finished / "photos"), "labels": str(finished / "labels.csv")}


def test_a_copied_and_renamed_run_redoes_only_what_changed(results, same, tmp_path):
    results.rename(results.with_name("007"))
    settings = SMALL | same | {"name": "007", "methods": ["one", "two"]}
    assert jobs_in(snakemake(tmp_path, "--dry-run", **settings)) == [
        "figures",
        "gallery",
        "metrics",
        "report",
    ]
    rerun = jobs_in(snakemake(tmp_path, "predictions", folds=2, **settings))
    assert rerun == ["artifacts", "predict", "predict", "ridge", "split"]


def test_other_photos_of_the_same_name_are_refused(results, finished, tmp_path):
    shutil.copytree(finished / "photos", tmp_path / "moved/photos")
    Image.fromarray(portrait(0, 9)).save(tmp_path / "moved/photos/p0/9.png")
    snakemake(tmp_path, "--dry-run", images="moved/photos", labels=None)
    for number, file in enumerate((tmp_path / "moved").rglob("*.png")):
        Image.fromarray(portrait(100 + number)).save(file)
    assert "name=" in snakemake(tmp_path, images="moved/photos", labels=None, fails=True)


def test_a_full_disk_leaves_the_old_model_and_report(results, same, tmp_path):
    kept = [results / MODEL / "arrays.npz", results / "reports/report.html"]
    before = [path.read_bytes() for path in kept]
    command = snakemake_command(**with_penalty(3) | same)
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))  # noqa: E731
    output = run(command, tmp_path, fails=True, preexec_fn=limit)
    assert "File too large" in output.splitlines()[-1]
    assert [path.read_bytes() for path in kept] == before


def test_a_dropped_method_stays_only_while_it_is_true(results, finished, same, tmp_path):
    snakemake(tmp_path, **with_penalty(3) | same)
    assert (results / "models/gender/two").exists()
    history = pd.read_parquet(results / "history.parquet")
    assert history[["run", "method"]].to_numpy().tolist() == [[1, "one"], [1, "two"], [2, "one"]]
    assert [json.loads(r)["ridge"]["penalty"] for r in history.recipe] == [1, 1, 3]

    rows = (finished / "labels.csv").read_text().splitlines(keepends=True)
    (tmp_path / "labels.csv").write_text("".join(rows[:-4]))
    output = snakemake(tmp_path, "models", **with_penalty(3) | {"images": same["images"]})
    (aside,) = results.glob("superseded/*")
    assert f"are now in {aside.relative_to(tmp_path)}" in output
    assert [path.name for path in results.glob("models/gender/*")] == ["one"]
    assert (aside / "models/gender/two/model.json").exists()
    assert not list(results.glob("predictions/*/*"))


def test_clean_removes_only_unused_stage_files(results, same, tmp_path):
    snakemake(tmp_path, "predictions", **with_penalty(3) | same)
    output = snakemake(tmp_path, "clean", **with_penalty(3) | same)
    assert output.count("Removed results/photos/models/stages/gender/ridge-penalty1-") == 1
    assert output.count("Removed ") == 1
    assert len(list(results.glob("models/gender/*/model.json"))) == 2
    assert "Nothing to be done" in snakemake(tmp_path, "predictions", **with_penalty(3) | same)


def test_a_second_run_is_refused_while_the_first_lives(results, same, tmp_path):
    lock = claim(results)
    assert "another run is at work" in snakemake(tmp_path, fails=True, **SMALL | same)
    lock.release()
    snakemake(tmp_path, "raw", **SMALL | same)


def test_results_that_cannot_be_written_are_named(same, tmp_path):
    output = snakemake(tmp_path, fails=True, results="/proc/results", **SMALL | same)
    assert "results: cannot write in /proc/results" in output


def test_a_crop_is_stored_under_the_digest_of_its_own_bytes(tmp_path):
    write_people(tmp_path, people=1, each=1)
    files = {name: str(tmp_path / name) for name in ("crops", "faces")}
    index, photo = {"images": str(tmp_path / "index")}, tmp_path / "photos/p0/0.png"
    Job({"job": "index", "images": str(tmp_path / "photos"), "encoding": None}, {}, index).run()
    Image.fromarray(np.zeros((9, 9), np.uint8)).save(photo)
    Job({"job": "align", "detector": "none", "code": "", "part": 0, "parts": 1}, index, files).run()
    assert not read_images(files["crops"], [0]).any()
    digest = subprocess.check_output(["sha256sum", photo], text=True).split()[0]
    assert read_columns(files["faces"])["sha256"] == [digest]


@pytest.mark.parametrize(
    "text", ["2027_01", "007", "1.10", "photos #2", "no", "[a]", r"(?P<a>\d+)\."]
)
def test_values_are_taken_as_typed_here_and_on_a_cluster(text):
    settings = gathered([], ["folds=3", f"name={text}"])
    assert settings["name"] == text
    assert gathered([], sealed(settings)) == settings


def test_facegender_run_takes_a_folder_as_typed(finished, tmp_path):
    shutil.copytree(finished / "photos", tmp_path / "2027_01 #2")
    command = ["run", "raw", "--cores", "1", "--config", "images=2027_01 #2", "name=1.10"]
    run([sys.executable, "-m", "facegender", *command], tmp_path)
    assert len(pd.read_parquet(tmp_path / "results/1.10/raw/manifest.parquet")) == 32


@pytest.mark.parametrize(
    "statement",
    [
        "from .gabor import Gabor",
        "from . import gabor",
        "from ..features.gabor import (\n    Chroma,\n    Gabor,\n)",
        "import os, facegender.features.gabor as bank",
        "from facegender.features import hog, \\\n    gabor",
        "def late():\n    from facegender import Gabor",
        "import facegender",
    ],
)
def test_every_form_of_import_counts(tmp_path, monkeypatch, statement):
    package = shutil.copytree(ROOT / "facegender", tmp_path / "facegender")
    (package / "features/mine.py").write_text(f"{statement}\n")
    monkeypatch.setattr(code_digest, "PACKAGE", package)

    def fresh_digest():
        for cached in (code_digest.code_digest, code_digest._read, code_digest._file):
            cached.cache_clear()
        return code_digest.code_digest("facegender.features.mine")

    before = fresh_digest()
    (package / "features/gabor.py").write_text("edited = True")
    assert fresh_digest() != before
    code_digest._file.cache_clear(), code_digest._read.cache_clear()


@pytest.mark.parametrize("seed", range(2))
def test_after_any_edits_the_results_are_those_of_a_cold_run(tmp_path, seed):
    write_people(tmp_path, people=9, each=3)
    random, settings = np.random.default_rng(seed), SMALL | {"name": "warm", "shard_size": 20}

    def photo():
        return random.choice(sorted(tmp_path.glob("photos/*/*")))

    def relabel():
        labels = pd.read_csv(tmp_path / "labels.csv")
        labels.loc[labels.subject == f"p{random.integers(9)}", "gender"] = "female"
        labels.to_csv(tmp_path / "labels.csv", index=False)

    def move():
        old, settings["name"] = settings["name"], f"{settings['name']}-moved"
        os.rename(tmp_path / "results" / old, tmp_path / "results" / settings["name"])

    edits = [
        lambda: Image.fromarray(portrait(random.integers(50), 7)).save(photo()),
        lambda: photo().unlink(),
        relabel,
        lambda: settings.update(seed=int(random.integers(1, 9))),
        lambda: settings.update(with_penalty(int(random.integers(2, 9)))),
        move,
        lambda: shutil.rmtree(tmp_path / ".snakemake"),
    ]
    snakemake(tmp_path, "predictions", **settings)
    for some in np.array_split(random.permutation(edits), 3):
        for edit in some:
            edit()
        snakemake(tmp_path, random.choice(["faces", "splits", "predictions"]), **settings)
    for name in (settings["name"], "cold"):
        snakemake(tmp_path, "predictions", **settings | {"name": name})
    for file in ("faces/crops.npy", ANSWERS):
        warm, cold = (tmp_path / "results" / name / file for name in (settings["name"], "cold"))
        assert warm.read_bytes() == cold.read_bytes()


def test_a_run_prints_little_and_its_log_has_the_rest(same, tmp_path):
    shown, log = snakemake(tmp_path, "splits", **SMALL | same).split(LOG_MARK)
    assert len(shown.splitlines()) < 6
    assert "split" in jobs_in(log)
