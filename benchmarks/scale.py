"""Time and memory at ten times LFW, and what the Nyström approximation costs in accuracy."""

import shutil

import cv2
import numpy as np
import pandas as pd
from harness import header, main, row

from facegender.files.parquet import read_notes
from facegender.numerics.threads import each

METHODS = ["pca_lda", "ridge_kl", "fusion", "best"]


def perturb(source, destination, seed):
    random = np.random.default_rng(seed)
    matrix = cv2.getRotationMatrix2D((125, 125), random.normal(0, 2), random.uniform(0.92, 1.08))
    matrix[:, 2] += random.normal(0, 3, 2)
    image = cv2.warpAffine(cv2.imread(source), matrix, (250, 250), borderMode=cv2.BORDER_REPLICATE)
    image = cv2.convertScaleAbs(image, alpha=random.uniform(0.85, 1.15))
    destination.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(destination), image, [cv2.IMWRITE_JPEG_QUALITY, 80])


def tenfold(bench):
    labels = pd.concat(
        [bench.labels("lfw").assign(copy=str(copy)) for copy in range(10)], ignore_index=True
    )
    labels["file"] = labels["copy"] + "/" + labels.file
    folder = bench.work / "tenfold"
    each(lambda r: perturb(r.path, folder / r.file, r.Index), labels.itertuples())
    labels[["file", "subject", "gender"]].to_csv(bench.work / "tenfold.csv", index=False)
    large = bench.data("lfw") | {
        "images": folder,
        "labels": bench.work / "tenfold.csv",
        "name": "large",
    }
    sets = [
        config | {"targets": ["gender"]}
        for config in (bench.data("lfw") | {"name": "small"}, large)
    ]
    for config in sets:
        shutil.rmtree(bench.results(config["name"]), ignore_errors=True)

    # Faces are the same for every method, so they are made once and counted in each.
    faces = [bench.snakemake("raw", "faces", **config) for config in sets]
    header("Cold run", "LFW", "Ten times LFW", "Ratio", "Largest job", "Accuracy")
    for method in METHODS:
        for config in sets:
            for stage in ("preprocessed", "features", "splits", "models"):
                shutil.rmtree(bench.results(config["name"]) / stage, ignore_errors=True)
        rest = [bench.snakemake(methods=[method], **config) for config in sets]
        small, big = (a.seconds + b.seconds for a, b in zip(faces, rest, strict=True))
        peak = max(faces[1].peak_gb, rest[1].peak_gb)
        accuracy = bench.metrics("large").accuracy[method]
        row(
            f"`{method}`",
            f"{small:.0f} s",
            f"{big:.0f} s",
            f"{big / small:.1f}",
            f"{peak:.1f} GB",
            f"{accuracy:.1%}",
        )

    print(f"\nNothing to do: {bench.snakemake(methods=METHODS[-1:], **sets[1]).seconds:.1f} s")
    changed = labels[::100]
    each(lambda r: perturb(r.path, folder / r.file, r.Index + len(labels)), changed.itertuples())
    seconds = bench.snakemake("raw", "faces", **sets[1]).seconds
    reused = read_notes(bench.results("large") / "faces/faces.parquet")["reused"]
    print(
        f"Faces: {faces[1].seconds:.0f} s cold; {seconds:.0f} s after {len(changed):,} images "
        f"changed, with {reused:,} of {len(labels):,} reused"
    )


def approximation(bench):
    nystrom = {"exact_limit": 1}
    recipes = {"fusion": {"svm": nystrom}, "best": {"gender": {"kernel_ridge": nystrom}}}
    bench.snakemake(name="small", methods=list(recipes), recipes=recipes, **bench.data("lfw"))
    header("Nyström forced on LFW", "Accuracy", "Balanced")
    for method, result in bench.metrics("small").iterrows():
        row(f"`{method}`", f"{result.accuracy:.1%}", f"{result.balanced_accuracy:.1%}")


def many_people(bench):
    labels = bench.labels("lfw").groupby("subject").filter(lambda person: len(person) >= 2)
    ranked = labels.subject.value_counts().index
    header("Identity", "Images", "Time", "Largest job", "Accuracy of `best`")
    for people, methods in ((300, METHODS), (1000, ["ridge_kl", "best"])):
        own = labels[labels.subject.isin(ranked[:people])].groupby("subject").head(5)
        folder = bench.copy(own, f"people{people}")
        cost = bench.snakemake(images=folder, detector=bench.yunet, methods=methods)
        accuracy = bench.metrics(folder.name).accuracy["best"]
        work = f"{people:,} people: {', '.join(methods)}"
        row(work, len(own), f"{cost.seconds:.0f} s", f"{cost.peak_gb:.1f} GB", f"{accuracy:.1%}")


if __name__ == "__main__":
    main(__doc__, [tenfold, approximation, many_people])
