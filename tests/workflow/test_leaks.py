"""Data on which a careless pipeline would flatter itself."""

import numpy as np
import pandas as pd
import pytest
from support import next_frame, portrait, recoded, snakemake, write_images, write_people, write_rows

ONE_METHOD = {"methods": ["ridge_kl"], "labels": None}


def test_copies_with_random_labels_give_chance(tmp_path):
    drawn = np.random.default_rng(0).permutation(["female", "male"] * 30)
    images = {}
    for person, gender in enumerate(drawn):
        image = portrait(person, gender="male")
        copies = [image, recoded(image), image[2:, :-2], image[:, ::-1]]
        images |= {f"{gender}/{person}-{n}.png": copy for n, copy in enumerate(copies)}
    write_images(tmp_path / "photos", images)
    assert "240 images form 60 sets of duplicates" in snakemake(tmp_path, **ONE_METHOD)
    (row,) = pd.read_parquet(tmp_path / "results/photos/reports/metrics.parquet").itertuples()
    assert row.accuracy_low < 0.5 < row.accuracy_high
    assert row.accuracy_high - row.accuracy_low > 0.17  # 240 independent images would give 0.13


def test_two_strangers_bursts_are_not_one_recognisable_person(tmp_path):
    frames = {
        f"p{stranger // 2}/{stranger}-{n}.png": next_frame(portrait(stranger, gender="male"), n)
        for stranger in range(16)
        for n in range(5)
    }
    write_images(tmp_path / "photos", frames)
    assert "tested on 2 folds" in snakemake(tmp_path, **ONE_METHOD)
    assert pd.read_parquet(tmp_path / "results/photos/reports/metrics.parquet").accuracy[0] < 0.5


def test_folders_of_poses_are_not_people(tmp_path):
    images = {
        f"{gender}/{pose}/{n}.png": portrait(n, len(pose), gender)
        for gender in ("female", "male")
        for pose in ("calm", "smiling", "angry")
        for n in range(len(gender) * 10, len(gender) * 10 + 4)
    }
    write_images(tmp_path / "photos", images)
    output = snakemake(tmp_path, **ONE_METHOD)
    assert "folds, with no face group in both training and test" in output
    assert "Left out identity" in output
    assert "leakage is unchecked" in output


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (("place", "split"), {"train_per_subject": 2}, "train_per_subject draws its own"),
        (("p3,female,test", "p3,femal,test"), {}, "labels.csv row 15, labels.csv row 17"),
    ],
)
def test_what_would_mislead_stops_the_run(tmp_path, change, settings, message):
    write_people(tmp_path)
    text = (tmp_path / "labels.csv").read_text().replace("indoor", "test")
    rows = text.replace("outdoor", "train").replace(*change).split()
    write_rows(tmp_path / "labels.csv", [row.split(",") for row in rows])
    assert message in snakemake(tmp_path, fails=True, **settings)
