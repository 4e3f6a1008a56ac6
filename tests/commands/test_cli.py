import shutil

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
    assert len(facegender(tmp_path, "predict", model, "new").splitlines()) == 2 + 10
    for name, read in (("o.csv", pd.read_csv), ("o.parquet", pd.read_parquet)):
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
    [(["nowhere"], "no such file"), (["new", "--out", "o.txt"], ".csv or .parquet")],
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
    assert "2 of these images were in the model's training data" in output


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
