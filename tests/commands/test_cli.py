import os
import re
import shutil

import cv2
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import stats
from support import facegender, gender_of, portrait, recoded, write_images, write_rows


@pytest.fixture
def results(trained):
    return trained / "results" / "photos"


@pytest.fixture
def model(results):
    return results / "models/gender/best"


@pytest.fixture
def photos(tmp_path):
    for person in range(20, 29):
        folder = tmp_path / "new" / gender_of(person)
        folder.mkdir(parents=True, exist_ok=True)
        Image.fromarray(portrait(person)).save(folder / f"{person}.png")
    (tmp_path / "new/male/broken.png").write_text("no")
    return tmp_path / "new"


def test_predict_prints_or_writes_the_same_rows(tmp_path, model, photos):
    *table, _, faults, labels = facegender(tmp_path, "predict", model, "new").splitlines()
    assert len(table) == 2 + 10
    assert (faults, labels) == ("No label: unreadable 1.", "Labels: male 6, female 3.")
    readers = {"o.csv": pd.read_csv, "o.parquet": pd.read_parquet}
    readers["o.jsonl"] = lambda path: pd.read_json(path, lines=True)
    for name, read in [*readers.items()] * 2:
        facegender(tmp_path, "predict", model, "new", "--out", name)
        table = read(tmp_path / name)
        assert table.predicted.fillna("").tolist() == ["female"] * 3 + ["male"] * 6 + [""]
        assert table.status.iloc[-1].startswith("unreadable")


def test_draw_writes_copies_but_never_among_the_photos(tmp_path, model, photos):
    facegender(tmp_path, "predict", model, "new", "--draw", "drawn")
    assert len(list((tmp_path / "drawn").glob("*male/*.jpg"))) == 9
    for arguments in (["new", "--draw", "new/drawn"], ["new/male/20.png", "--draw", "new/male"]):
        assert "among the photos" in facegender(tmp_path, "predict", model, *arguments, fails=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["nowhere"], "no such file"), (["new", "--out", "o.txt"], ".csv, .parquet or .jsonl")],
)
def test_predict_refuses_in_one_line(tmp_path, model, photos, arguments, message):
    (line,) = facegender(tmp_path, "predict", model, *arguments, fails=True).splitlines()
    assert message in line


def test_evaluate_reports_on_other_data(tmp_path, model, photos):
    archive = shutil.make_archive(str(tmp_path / "new"), "zip", photos)
    facegender(tmp_path, "evaluate", model, "--images", archive, "--out", "out")
    (row,) = pd.read_parquet(tmp_path / "out/reports/metrics.parquet").itertuples()
    assert (row.accuracy, row.images_used, row.images_skipped) == (1, 9, 1)
    assert "leakage is unchecked" in (tmp_path / "out/reports/report.html").read_text()


def test_evaluate_says_when_it_tests_on_training_images_or_copies(tmp_path, results):
    images = {"p1/same.png": portrait(1), "p2/copy.png": recoded(portrait(2))[:, ::-1]}
    write_images(tmp_path / "new", images | {"p3/other.png": portrait(3, 70)})
    model = results / "models/identity/ridge_kl"
    output = facegender(tmp_path, "evaluate", model, "--images", "new")
    assert "The model was trained on 2 of these images" in output


def test_evaluate_counts_by_folder_and_says_when_confidence_does_not_hold(tmp_path, model):
    """Eight of twenty people have the other label."""
    rows = [[f"{p}/{n}.png", gender_of(p)] for p in range(20, 40) for n in range(5)]
    looks = {p: gender_of(p) for p in range(28, 40)}
    looks |= {p: "male" if gender_of(p) == "female" else "female" for p in range(20, 28)}
    images = {f"{p}/{n}.png": portrait(p, n, look) for p, look in looks.items() for n in range(5)}
    write_images(tmp_path / "new", images)
    write_rows(tmp_path / "l.csv", [["file", "gender"], *rows])
    arguments = ["--images", "new", "--labels", "l.csv", "--out", "out"]
    assert "does not hold on this data" in facegender(tmp_path, "evaluate", model, *arguments)
    (row,) = pd.read_parquet(tmp_path / "out/reports/metrics.parquet").itertuples()
    expected = stats.binomtest(12, 20).proportion_ci()
    assert (row.accuracy_low, row.accuracy_high) == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("raw/manifest.parquet", "60 rows"),
        ("faces", "Contact sheet of 60 images"),
        ("preprocessed/*", "Contact sheet of 60 images"),
        ("features/lbp-*", "fixed_size_list"),
        ("models/stages/gender/pca-*", "final/values"),
        ("models/gender/best", "Measured accuracy"),
        ("reports/skipped.csv", "file,reason"),
    ],
)
def test_inspect(tmp_path, results, pattern, text):
    assert text in facegender(tmp_path, "inspect", next(results.glob(pattern)))
    assert bool(list(tmp_path.glob("*.png"))) == text.startswith("Contact")


def test_evaluate_replaces_no_ones_files(tmp_path, model, photos):
    (tmp_path / "reports/tables").mkdir(parents=True)
    output = facegender(tmp_path, "evaluate", model, "--images", photos, "--out", ".", fails=True)
    assert "name a new folder" in output


def test_predict_replaces_only_its_own_table(tmp_path, model, photos):
    (tmp_path / "labels.csv").write_text("file,gender\n")
    assert "name a new file" in facegender(
        tmp_path, "predict", model, "new", "--out", "labels.csv", fails=True
    )
    assert (tmp_path / "labels.csv").read_text() == "file,gender\n"


def test_evaluations_of_two_folders_of_one_name_are_both_kept(tmp_path, model, photos):
    for parent in "ab":
        shutil.copytree(photos, tmp_path / parent / "test")
        facegender(tmp_path, "evaluate", model, "--images", f"{parent}/test")
    assert len(list(tmp_path.glob("results/evaluations/*/reports/report.html"))) == 2


def test_odd_links_and_own_results_do_not_disturb_predict(tmp_path, model, results, photos):
    shutil.copytree(results, photos / "results/photos")
    os.mkfifo(tmp_path / "pipe")
    (photos / "pipe.jpg").symlink_to(tmp_path / "pipe")
    (photos / "loop.jpg").symlink_to("loop.jpg")
    output = facegender(photos, "predict", model, ".")
    assert "12 images, 9 faces labelled, 3 other rows." in output
    assert "not a regular file" in output


def test_predict_reads_a_frame_a_second_of_a_video(tmp_path, model):
    video = cv2.VideoWriter(tmp_path / "a.avi", cv2.VideoWriter.fourcc(*"MJPG"), 10, (64, 64))
    for frame in range(30):
        video.write(cv2.cvtColor(portrait(30 + frame // 10), cv2.COLOR_GRAY2BGR))
    video.release()
    (tmp_path / "b.mp4").write_text("no")
    facegender(tmp_path, "predict", model, "a.avi", "b.mp4", "--out", "o.csv")
    table = pd.read_csv(tmp_path / "o.csv")
    assert table.time.tolist()[:3] == [0, 1, 2]
    assert table.predicted.tolist()[:3] == ["female", "male", "male"]
    assert table.status[3].startswith("unreadable")
    assert "12 faces labelled" in facegender(tmp_path, "predict", model, "a.avi", "--every", 0.25)
    assert "No face got a label: unreadable" in facegender(tmp_path, "predict", model, "b.mp4")


def test_evaluate_takes_anyones_answers(tmp_path):
    random = np.random.default_rng(0)
    labels = pd.DataFrame({"file": [f"val/{n}.jpg" for n in range(1200)]})
    for column, values in {"gender": "FM", "race": "abc", "age": ["young", "old"]}.items():
        labels[column] = random.choice(list(values), 1200)
    labels.to_csv(tmp_path / "labels.csv", index=False)
    is_hard = (labels.race == "b") & (labels.age == "old")
    wrong = {
        "fair": random.random(1200) < 0.1,
        "unfair": random.random(1200) < 0.05 + 0.4 * is_hard,
    }
    for name, errs in wrong.items():
        said = np.where((labels.gender == "F") != errs, "Woman", "man")
        answers = pd.DataFrame({"file": "photos/" + labels.file, "predicted": said})
        sure = {"confidence": np.where(labels.index < 600, 95, 60)} if name == "fair" else {}
        answers.assign(**sure).to_csv(tmp_path / f"{name}.csv", index=False)

    arguments = ["fair.csv", "unfair.csv", "--labels", "labels.csv", "--out", "out"]
    output = facegender(tmp_path, "evaluate", *arguments)
    metrics = pd.read_parquet(tmp_path / "out/reports/metrics.parquet").set_index("method")
    assert metrics.accuracy.to_dict() == pytest.approx({n: 1 - w.mean() for n, w in wrong.items()})
    assert metrics.mean_confidence["fair"] == pytest.approx(0.775)
    assert re.search("for unfair is race b with age old: .* beyond chance", output)
    assert re.search("for fair is .* within chance", output)
    gaps = pd.read_parquet(tmp_path / "out/reports/tables/gaps.parquet")
    (pair,) = gaps.query(
        "method == 'unfair' and group == 'b' and other_group == 'old'"
    ).itertuples()
    exact = stats.binomtest(int(wrong["unfair"][is_hard].sum()), int(is_hard.sum())).proportion_ci()
    assert (pair.error_low, pair.error_high) == pytest.approx(exact)


def test_every_tables_files_are_judged_even_if_they_share_none(tmp_path):
    for name, numbers in {"small": range(2), "large": range(2, 8)}.items():
        rows = [[f"{g}/{n}.jpg", g] for g in ("female", "male") for n in numbers]
        write_rows(tmp_path / f"{name}.csv", [["file", "predicted"], *rows])
    output = facegender(tmp_path, "evaluate", "small.csv", "large.csv", "--out", "out")
    assert "nan points" not in output
    assert pd.read_parquet(tmp_path / "out/reports/metrics.parquet").predictions.tolist() == [4, 12]


def test_evaluate_refuses_options_that_it_would_not_use(tmp_path, model, photos):
    write_rows(tmp_path / "a.csv", [["file", "predicted"], ["a.jpg", "male"]])
    assert "no --images" in facegender(tmp_path, "evaluate", "a.csv", "--images", ".", fails=True)
    arguments = ["evaluate", model, "--images", photos, "--target", "age"]
    assert "this model predicts gender" in facegender(tmp_path, *arguments, fails=True)


def test_evaluate_can_read_the_folder_that_it_writes_in(model, photos):
    first, second = (facegender(photos, "evaluate", model, "--images", ".") for _ in range(2))
    assert "1 of 10 images skipped" in first
    assert second == first


def test_escape_codes_in_labels_do_not_reach_the_terminal(tmp_path):
    rows = [[f"{g}/{n}.jpg", "\x1b[2Jx" if n else g] for g in ("female", "male") for n in range(3)]
    write_rows(tmp_path / "a.csv", [["file", "predicted"], *rows])
    output = facegender(tmp_path, "evaluate", "a.csv")
    assert "[2Jx" in output
    assert "\x1b" not in output


def test_inspect_shows_whose_each_file_is(tmp_path, results):
    artifacts = pd.read_parquet(results / "artifacts.parquet")
    assert all((results / path).exists() for path in artifacts.path)
    lbp = artifacts.query(
        "target == 'gender' and method == 'ridge_kl' and step == 'lbp'"
    ).path.item()
    assert lbp.startswith("features/lbp-grid5-")
    assert lbp in facegender(tmp_path, "inspect", results)
    output = facegender(tmp_path, "inspect", results / lbp)
    assert re.search(
        r'"grid": 5.*\nMade from: .*preprocessed/size62.*\nUsed by: ridge_kl for', output
    )


def test_run_has_one_screen_of_help(tmp_path):
    assert 10 < len(facegender(tmp_path, "run", "--help").splitlines()) < 30


def test_an_abstention_is_no_error_and_a_foreign_answer_is_named(tmp_path):
    files, said = [f"{n}.jpg" for n in range(6)], ["F", "M", "F", "M", "unknown", "mael"]
    write_rows(tmp_path / "l.csv", [["file", "gender"], *zip(files, "FMFMFM", strict=True)])
    write_rows(tmp_path / "a.csv", [["file", "predicted"], *zip(files, said, strict=True)])
    output = facegender(tmp_path, "evaluate", "a.csv", "--labels", "l.csv")
    assert re.search(r"80\.0%.*count as wrong: mael\..*1 of 6 images skipped", output, re.DOTALL)
