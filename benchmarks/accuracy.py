"""The accuracy tables of the docs: methods beside their peers, and models on other data."""

import cv2
import numpy as np
import pandas as pd
from harness import header, main, percent, row
from relight import relit

import facegender

METHODS = ["pca_lda", "fusion", "ridge_kl", "classical", "best"]
GENDER_SETS = ["lfw", "fairface", "london"]
FIVE_EACH = {"targets": ["identity"], "train_per_subject": 5, "repeats": 20}
RECOGNISERS = {
    "Eigenfaces": cv2.face.EigenFaceRecognizer_create,
    "Fisherfaces": cv2.face.FisherFaceRecognizer_create,
    "LBPH": cv2.face.LBPHFaceRecognizer_create,
}


def gender(bench, methods=METHODS, names=GENDER_SETS):
    for name in names:
        bench.snakemake(targets=["gender"], methods=methods, **bench.data(name))
    header("Accuracy / balanced / mean confidence", *names)
    for method in methods:
        results = (bench.metrics(name).loc[method] for name in names)
        columns = ("accuracy", "balanced_accuracy", "mean_confidence")
        row(f"`{method}`", *(percent(*r[list(columns)]) for r in results))


def deep(bench):
    gender(bench, ["deep"])


def stock(bench):
    header("Accuracy / balanced", *GENDER_SETS)
    for kernel in ("linear", "rbf"):
        results = (bench.stock(name, kernel) for name in GENDER_SETS)
        row(
            kernel,
            *(f"{100 * r['accuracy']:.1f} / {100 * r['balanced_accuracy']:.1f}" for r in results),
        )


def opencv_accuracy(bench, name, target, recogniser, crop, side):
    """`cv2.face` at its defaults, on the pipeline's own crops and splits."""
    faces = facegender.Preprocess(side, crop).transform(
        np.load(bench.results(name) / "faces/crops.npy")
    )
    right = []
    for _, fold in pd.read_parquet(bench.results(name) / f"splits/{target}.parquet").groupby(
        "fold"
    ):
        train, test = fold[fold.role == "train"], fold[fold.role == "test"]
        model = RECOGNISERS[recogniser]()
        model.train(list(faces[train.row]), train.y.to_numpy(np.int32))
        right += [model.predict(faces[r])[0] == y for r, y in zip(test.row, test.y, strict=True)]
    return np.mean(right)


def identity(bench):
    bench.snakemake("faces", **bench.data("london"))
    crops = np.load(bench.results("london") / "faces/crops.npy")[:38]
    random = np.random.default_rng(1)
    for person, crop in enumerate(facegender.Preprocess(128, 0.5).transform(crops)):
        (folder := bench.work / "relit" / f"p{person}").mkdir(parents=True, exist_ok=True)
        for lamp in range(12):
            if not (folder / f"{lamp}.png").exists():
                cv2.imwrite(str(folder / f"{lamp}.png"), relit(crop, person, random))
    sets = {name: bench.data(name) for name in ("orl", "yale")}
    sets["relit"] = {"images": bench.work / "relit", "detector": "none"}
    for config in sets.values():
        bench.snakemake(methods=METHODS, **config, **FIVE_EACH)
    header("Identity", *sets)
    for method in METHODS:
        row(f"`{method}`", *(f"{100 * bench.metrics(name).accuracy[method]:.2f}" for name in sets))
    for recogniser in RECOGNISERS:
        results = (
            opencv_accuracy(bench, n, "identity", recogniser, 0.7 if n == "yale" else 1, 64)
            for n in sets
        )
        row(f"`cv2.face` {recogniser}", *(f"{100 * accuracy:.1f}" for accuracy in results))


def opencv_gender(bench):
    """Only Fisherfaces, at 32 pixels: the other two compare each test image with every other."""
    header("Accuracy", *GENDER_SETS)
    for name in GENDER_SETS:
        bench.snakemake("splits", targets=["gender"], **bench.data(name))
    results = (opencv_accuracy(bench, n, "gender", "Fisherfaces", 0.7, 32) for n in GENDER_SETS)
    row("`cv2.face` Fisherfaces", *(f"{100 * accuracy:.1f}" for accuracy in results))


def across(bench):
    header("Trained on, tested on: accuracy / balanced", "`fusion`", "`classical`")
    for source in GENDER_SETS[:2]:
        bench.snakemake("models", targets=["gender"], methods=METHODS, **bench.data(source))
        for other in (name for name in GENDER_SETS if name != source):
            cells, data = [], bench.data(other)
            for method in ("fusion", "classical"):
                model, out = (
                    bench.results(source) / "models/gender" / method,
                    bench.results("across"),
                )
                bench.facegender(
                    "evaluate",
                    model,
                    "--images",
                    data["images"],
                    "--labels",
                    data["labels"],
                    "--out",
                    out,
                )
                result = bench.metrics("across").loc[method]
                cells.append(f"{100 * result.accuracy:.1f} / {100 * result.balanced_accuracy:.1f}")
            row(f"{source}, {other}", *cells)


if __name__ == "__main__":
    main(__doc__, [gender, identity, across, stock, opencv_gender, deep])
