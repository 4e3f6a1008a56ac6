"""Identity through `predict`, on albums of LFW's people; and finding people whom nothing names."""

import shutil

import numpy as np
import pandas as pd
from harness import header, main, percent, row

import facegender

METHODS = ["pca_lda", "fusion", "ridge_kl", "best"]
DRAWS = 4


def people_of(bench, name):
    """The people with enough photos, and other people to be strangers."""
    labels = bench.labels(name)
    sizes = labels.groupby("subject").file.transform("size")
    if name == "lfw":
        return labels[sizes >= 20].groupby("subject").head(20), labels[sizes == 1][::8]
    return labels, labels


def album(bench, name, people, photos, seed, methods, **config):
    """By method: named rightly, wrongly and as the report said; strangers named and as it said."""
    known, strangers = people_of(bench, name)
    chosen = np.random.default_rng(seed).permutation(sorted(set(known.subject)))[:people]
    own = known[known.subject.isin(chosen)].sample(frac=1, random_state=seed)
    enrolled = own.groupby("subject").head(photos)
    others, strangers = own.drop(enrolled.index), strangers[~strangers.subject.isin(chosen)]
    for folder in (bench.work / "album", bench.results("album")):
        shutil.rmtree(folder, ignore_errors=True)
    config |= {"images": bench.copy(enrolled, "album"), "detector": bench.data(name)["detector"]}
    bench.snakemake("results/album/reports/metrics.parquet", methods=methods, **config)
    for method, said in bench.metrics("album").iterrows():
        model = facegender.load(bench.results("album") / "models/identity" / method)
        mine, theirs = (model.predict(t.path).drop_duplicates("file") for t in (others, strangers))
        right = mine.predicted.to_numpy() == others.subject.to_numpy()
        wrong = (mine.status == "ok") & ~right
        named = (theirs.status == "ok").mean()
        yield method, right.mean(), said.named_rightly, wrong.mean(), named, said.strangers_named


def table(bench, cases):
    header("Album", "Method", "Named rightly / reported", "Wrongly", "Strangers named / reported")
    for title, draws, case, config in cases:
        name, people, photos, methods = case
        runs = (album(bench, name, people, photos, s, methods, **config) for s in range(draws))
        results = pd.DataFrame([result for run in runs for result in run])
        for method, means in results.groupby(0, sort=False).mean().iterrows():
            row(title, method, percent(*means[:2]), percent(means[3]), percent(*means[3:]))


def few_people(bench):
    table(bench, [(f"LFW, {n} x 10", DRAWS, ("lfw", n, 10, ["best"]), {}) for n in (2, 3, 4)])


def more_people(bench):
    teacher = {"network": bench.shared / "models/dlib_resnet_112.onnx"}
    cases = [
        ("LFW, 20 x 5", DRAWS, ("lfw", 20, 5, METHODS), {}),
        ("The same, with dlib's network", 2, ("lfw", 20, 5, ["best"]), teacher),
        ("ORL, 30 x 5", DRAWS, ("orl", 30, 5, ["best"]), {}),
    ]
    table(bench, cases)


def among_them_only(bench):
    folder = bench.copy(people_of(bench, "lfw")[0], "sixty_two")
    methods = [*METHODS, "classical"]
    bench.snakemake(images=folder, detector=bench.yunet, train_per_subject=5, methods=methods)
    header("62 people, 5 photos each", *methods, "dlib")
    peer = bench.dlib("identity", bench.shared / "faces/lfw", 5)["accuracy"]
    row("Accuracy", *map(percent, [*bench.metrics("sixty_two").accuracy, peer]))


def unnamed(bench):
    header("Set", "People", "Groups", "Largest", "Pairs of one person's photos that are joined")
    for name in ("london", "lfw"):
        labels = bench.labels(name).set_index("file")
        files = labels.index.str.replace("/", "_")  # folders would name the people
        folder = bench.copy(labels.assign(file=files), f"{name}_unnamed")
        labels.assign(file=files)[["file", "gender"]].to_csv(
            bench.work / "unnamed.csv", index=False
        )
        bench.snakemake("splits", images=folder, labels="unnamed.csv", detector=bench.yunet)
        groups = pd.read_parquet(bench.results(folder.name) / "faces/face_groups.parquet")
        groups["subject"] = labels.set_index(files).subject[groups.file].to_numpy()
        sizes, joined = (
            groups.subject.value_counts(),
            groups.value_counts(["subject", "face_group"]),
        )
        share = (joined * (joined - 1)).groupby("subject").sum() / (sizes * (sizes - 1))
        counts = groups.face_group.value_counts()
        row(name, len(sizes), len(counts), counts.max(), percent(share.dropna().mean()))


if __name__ == "__main__":
    main(__doc__, [few_people, more_people, among_them_only, unnamed])
