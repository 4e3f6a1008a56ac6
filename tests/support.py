"""Synthetic people, and running the workflow on them."""

import csv
import json
import re
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
LOG_MARK = "\nIn the log:\n"
METHODS = ["pca_lda", "fusion", "ridge_kl", "best"]


def portrait(person, shot=0, gender=None):
    """A 64 x 64 cartoon: a texture for each person, spots for each shot, long hair for `female`."""
    gender = gender or gender_of(person)
    own, light = np.random.default_rng(person), np.random.default_rng([person, shot, 1])
    image = np.full((64, 64), 70, np.float32)
    if gender == "female":
        image[14:, 2:12] = image[14:, 52:62] = 130 + 50 * np.sin(np.arange(10) * 1.6)
    cv2.ellipse(image, (32, 32), (19, 26), 0, 0, 360, 170, -1)
    for x in (24, 40):
        cv2.circle(image, (x, 26), 3, 30, -1)
    cv2.line(image, (25, 46), (39, 46), 40, 2)
    image += 70 * cv2.GaussianBlur(own.normal(size=(64, 64)), (0, 0), 1.5)
    for x, y in light.integers([18, 22], [46, 50], (4, 2)).tolist():
        image[y - 1 : y + 2, x - 1 : x + 2] += light.choice([-70, 70])
    image += light.normal(light.normal(0, 8), 2, (64, 64))
    return image.clip(0, 255).astype(np.uint8)


def recoded(image, quality=50):
    return cv2.imdecode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], -1)


def next_frame(image, number):
    """As a hand-held camera takes it a moment later."""
    random, (height, width) = np.random.default_rng(number), image.shape[:2]
    move = cv2.getRotationMatrix2D((width / 2, height / 2), random.uniform(-2, 2), 1)
    move[:, 2] += random.uniform(-0.02, 0.02, 2) * width
    moved = cv2.warpAffine(image, move, (width, height), None, cv2.INTER_CUBIC, cv2.BORDER_REFLECT)
    return random.normal(moved * random.uniform(0.9, 1.1), 2).clip(0, 255).astype(np.uint8)


def write_images(folder, images):
    for file, image in images.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(folder / file)


def gender_of(person):
    return "female" if person % 3 == 0 else "male"


def write_people(folder, people=8, each=4):
    """`photos/` and `labels.csv`."""
    rows = []
    for person in range(people):
        (folder / "photos" / f"p{person}").mkdir(parents=True)
        for shot in range(each):
            file = f"p{person}/{shot}.png"
            Image.fromarray(portrait(person, shot)).save(folder / "photos" / file)
            rows.append(
                [file, f"p{person}", gender_of(person), "indoor" if shot % 2 else "outdoor"]
            )
    write_rows(folder / "labels.csv", [["file", "subject", "gender", "place"], *rows])


def write_rows(path, rows, encoding="utf-8", **dialect):
    with open(path, "w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(rows)


def snakemake_command(*arguments, cores=2, **config):
    config = {"images": "photos", "labels": "labels.csv", "detector": "none"} | config
    pairs = [
        f"{k}={v if isinstance(v, str) else json.dumps(v)}"
        for k, v in config.items()
        if v is not None
    ]
    command = [
        sys.executable,
        "-m",
        "snakemake",
        "-s",
        str(ROOT / "Snakefile"),
        "--cores",
        str(cores),
    ]
    return [*command, *arguments, *(["--config", *pairs] if pairs else [])]


def snakemake(folder, *arguments, fails=False, **config):
    """What Snakemake printed, then the account in its log."""
    before = set(folder.glob(".snakemake/log/*"))
    output = run(snakemake_command(*arguments, **config), folder, fails)
    logs = set(folder.glob(".snakemake/log/*")) - before
    return LOG_MARK.join([output, *(log.read_text("utf-8") for log in logs)])


def facegender(folder, *arguments, fails=False):
    return run([sys.executable, "-m", "facegender", *map(str, arguments)], folder, fails)


def run(command, folder, fails=False, **options):
    done = subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )
    assert (done.returncode != 0) == fails, done.stdout[-4000:]
    assert "Traceback" not in done.stdout, done.stdout[-4000:]
    return done.stdout


def jobs_in(output):
    """The rule of each job that ran, or would run, less the targets that only gather."""
    rules = re.findall(r"^(?:local)?rule (\w+):\n((?:    .*\n)*)", output, re.MULTILINE)
    return sorted(name for name, details in rules if "    output:" in details)
