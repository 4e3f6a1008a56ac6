import base64
import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from facegender.learning.target import GENDER, IDENTITY
from facegender.reports.curves import coverage, roc
from facegender.reports.groups import groupings
from facegender.reports.learned import mean_faces, write_learned
from facegender.reports.metrics import accuracies
from facegender.reports.statistics import accuracy_interval, balanced_interval, paired_p_value


def answers(right, copies=1):
    right = np.repeat(right, copies)
    person = np.arange(len(right)) // copies
    return pd.DataFrame({"right": right, "person": person, "group": person, "truth": person % 2})


@pytest.mark.parametrize(("right", "people"), [(16, 20), (160, 200), (40, 40), (0, 9)])
@pytest.mark.parametrize("copies", [1, 20])
def test_the_interval_is_the_exact_binomial_one_over_people(right, people, copies):
    expected = stats.binomtest(right, people).proportion_ci()
    tested = answers(np.arange(people) < right, copies)
    assert accuracy_interval(tested, GENDER) == pytest.approx(expected, abs=0.012)


def test_the_balanced_interval_agrees_with_a_stratified_bootstrap():
    women, men = np.arange(200) < 40, np.arange(900) < 855
    tested = answers(np.append(women, men)).assign(truth=np.repeat([0, 1], [200, 900]))
    expected = stats.bootstrap(
        [women, men], lambda a, b, axis: (a.mean(axis) + b.mean(axis)) / 2, rng=0
    ).confidence_interval
    assert balanced_interval(tested, GENDER) == pytest.approx(expected, abs=0.004)


def test_four_people_of_a_label_support_little():
    tested = answers(np.ones(40, bool), 10).assign(truth=np.repeat([0, 1], [40, 360]))
    least_recall = stats.binomtest(4, 4).proportion_ci().low
    assert balanced_interval(tested, GENDER) == pytest.approx([(least_recall + 1) / 2, 1], abs=0.05)


def test_identity_counts_photos_and_people_and_takes_the_wider():
    even = pd.DataFrame({"right": np.arange(100) % 5 > 0, "group": range(100)})
    even["person"] = even.group // 10
    exact = stats.binomtest(80, 100).proportion_ci()
    assert accuracy_interval(even, IDENTITY) == pytest.approx(exact, abs=0.01)
    assert accuracy_interval(even.assign(right=even.person > 1), IDENTITY)[0] < 0.6


@pytest.mark.parametrize("copies", [1, 10])
def test_the_paired_test_is_mcnemars_over_people(copies):
    first, second = np.arange(100) >= 4, (np.arange(100) < 4) | (np.arange(100) >= 16)
    p = paired_p_value(answers(first, copies), answers(second, copies))
    assert p == pytest.approx(stats.binomtest(4, 16).pvalue, abs=0.01)


def test_metrics_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    truth = random.choice(["female", "male"], 900, p=[0.2, 0.8])
    score = (random.normal(size=900) + (truth == "male")).round(1)
    assert roc(pd.DataFrame({"truth": truth, "score": score})).auc[0] == pytest.approx(
        roc_auc_score(truth, score)
    )
    predicted = np.where(score > 0, "male", "female")
    assert accuracies(pd.DataFrame({"truth": truth, "predicted": predicted}))[
        "balanced_accuracy"
    ] == pytest.approx(balanced_accuracy_score(truth, predicted))


def test_coverage_leaves_out_the_unsure():
    table = coverage(
        pd.DataFrame({"confidence": [0.5, 0.5, 0.9, 0.9], "right": [False, True, True, True]})
    )
    assert table.to_numpy().tolist() == [[0.5, 1, 0.75], [0.9, 0.5, 1]]


def test_numbers_and_free_text_do_not_make_a_thousand_groups():
    columns = {
        "age": range(1000),
        "note": [f"n{n}" for n in range(1000)],
        "site": ["a", "b", None, "a"] * 250,
    }
    usable, free_text = groupings(pd.DataFrame(columns, dtype=str))
    assert free_text == ["note"]
    assert usable["age"].unique().tolist() == [f"{n} to {n + 199}" for n in range(0, 1000, 200)]
    assert set(usable["site"]) == {"a", "b", "(empty)"}


def test_the_mean_face_of_few_people_stays_out_of_the_report(tmp_path):
    genders, subjects = np.array(["female"] * 3 + ["male"] * 5), np.array(list("aaabcdef"))
    write_learned(
        [],
        mean_faces(lambda rows: np.zeros((len(rows), 8, 8)), genders, subjects),
        tmp_path / "out",
    )
    assert ">female<" not in (tmp_path / "out/mean_faces.svg").read_text()
    assert ">female<" in (tmp_path / "out/private/mean_faces.svg").read_text()


def test_the_report_stands_alone_and_holds_no_photo(trained):
    reports = trained / "results/photos/reports"
    page = (reports / "report.html").read_text("utf-8")
    sources = re.findall(r'(?:src|href)="([^"]*)"', page)
    shown = {
        base64.b64decode(source.removeprefix("data:image/svg+xml;base64,")) for source in sources
    }
    figures = list(reports.glob("figures/*/*/*.svg"))
    assert shown == {figure.read_bytes() for figure in figures}
    assert all(figure.with_suffix(".pdf").exists() for figure in figures)
    assert "image/jpeg" in (reports / "gallery.html").read_text("utf-8")
    assert set(pd.read_parquet(reports / "tables/groups.parquet").gender) == {
        "all",
        "female",
        "male",
    }
