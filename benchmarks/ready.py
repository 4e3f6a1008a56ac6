"""The ready model beside dlib's, and what `best` makes of few labels and of other labels."""

import numpy as np
import pandas as pd
from harness import header, main, percent, row

import facegender

SETS = ["fairface", "lfw", "london", "orl", "yale"]


def tested(bench, name):
    labels = bench.labels(name).dropna(subset="gender")
    return labels[labels.split == "test"] if "split" in labels else labels


def answered(model, labels):
    """As dlib's script counts: every image, so one with no face found is wrong."""
    answers = model.predict(labels.path).drop_duplicates("file")
    right = answers.predicted.to_numpy() == labels.gender.str.lower().to_numpy()
    return labels.assign(right=right, confidence=answers.confidence.to_numpy())


def ready(bench):
    header("Accuracy / mean confidence", *SETS)
    for detector in (str(bench.yunet), "haar"):
        model = facegender.load("gender", detector)
        tables = [answered(model, tested(bench, name)) for name in SETS]
        row(model.detector.kind, *(percent(t.right.mean(), t.confidence.mean()) for t in tables))


def dlib(bench):
    header("Accuracy", *SETS)
    results = (bench.dlib("gender", bench.shared / "faces" / name) for name in SETS)
    row("dlib", *(percent(result["accuracy"]) for result in results))


def groups(bench):
    """Through `evaluate`, which leaves out copies of training images and images with no face."""
    tested(bench, "fairface").drop(columns="path").to_csv(bench.work / "test.csv", index=False)
    images = bench.copy(tested(bench, "fairface"), "fairface_test")
    arguments = ["--labels", "test.csv", "--detector", bench.yunet, "--out", bench.results("ready")]
    print(bench.facegender("evaluate", "gender", "--images", images, *arguments).output)
    table = pd.read_parquet(bench.results("ready") / "reports/tables/groups.parquet")
    for column in ("age", "race"):
        header(column.capitalize(), "Images", "Errors", "95% interval")
        for group in table[(table.column == column) & (table.gender == "all")].itertuples():
            interval = f"{group.error_low:.0%} to {group.error_high:.0%}"
            row(group.group, group.images, f"{group.error_rate:.1%}", interval)


def few_labels(bench):
    """Each draw has 40 training images that the network never saw, and the given test images."""
    labels = bench.labels("fairface").drop(columns="path")
    unseen = labels[(labels.split == "train") & labels.file.str.contains(r"[05]\.jpg")]
    config = bench.data("fairface") | {"labels": "few.csv", "name": "few", "methods": ["best"]}
    accuracies = []
    for seed in range(5):
        some = [unseen.sample(40, random_state=seed), labels[labels.split == "test"]]
        pd.concat(some).to_csv(bench.work / "few.csv", index=False)
        bench.snakemake("predictions", **config)
        table = pd.read_parquet(bench.results("few") / "predictions/gender/best.parquet")
        accuracies.append(np.mean(table.truth == table.predicted))
    print(f"\n`best` from 40 labels, in five draws: {percent(*accuracies)}")


def age(bench):
    bench.snakemake(targets=["age"], methods=["best"], **bench.data("fairface"))
    print(f"\n`best` on nine age groups: {percent(bench.metrics('fairface').accuracy['best'])}")


def flipped_labels(bench):
    labels = tested(bench, "fairface").sample(1500, random_state=0)
    swap = {"female": "male", "male": "female"}
    labels.iloc[:30, labels.columns.get_loc("gender")] = labels.gender[:30].str.lower().map(swap)
    labels[["file", "gender"]].to_csv(bench.work / "flipped.csv", index=False)
    images = bench.copy(labels, "flipped")
    bench.snakemake(images=images, labels="flipped.csv", detector=bench.yunet, methods=["best"])
    suspects = pd.read_csv(bench.results("flipped") / "reports/suspect_labels.csv")
    found = suspects.file[:60].isin(labels.file[:30]).sum()
    print(f"\nOf 30 flipped labels among 1,500, the first 60 suspects hold {found}")


if __name__ == "__main__":
    main(__doc__, [ready, dlib, groups, few_labels, age, flipped_labels])
