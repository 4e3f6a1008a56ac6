"""Time and memory at ten times LFW, and what the Nyström approximation costs in accuracy."""

import shutil
from collections import Counter

import cv2
import numpy as np
import pandas as pd
from harness import header, main, percent, row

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
    """Nothing names the people, so the run seeks them as well as the copies."""
    lfw, configs, costs = bench.labels("lfw"), {}, {}
    for name, copies in {"small": 1, "large": 10}.items():
        labels = pd.concat([lfw] * copies, ignore_index=True)
        labels["file"] = [f"{number}.jpg" for number in labels.index]
        labels[["file", "gender"]].to_csv(bench.work / f"{name}.csv", index=False)
        write_perturbed(labels, bench.work / name, seed=0)
        shutil.rmtree(bench.results(name), ignore_errors=True)
        configs[name] = {"images": name, "labels": f"{name}.csv", "detector": bench.yunet}
        costs[name] = bench.snakemake(**configs[name])

    header("Every default method, cold", "Time", "Largest job", *(f"`{m}`" for m in METHODS))
    for name, cost in costs.items():
        accuracies = map(percent, bench.metrics(name).accuracy[METHODS])
        row(name, f"{cost.seconds:.0f} s", f"{cost.peak_gb:.1f} GB", *accuracies)
    header("Seconds of its jobs", "small", "large")
    seconds = pd.DataFrame({name: seconds_by_stage(bench.results(name)) for name in costs})
    for stage, times in seconds.sort_values("large", ascending=False).iterrows():
        row(f"`{stage}`", *(f"{time:.1f}" for time in times))

    print(f"\nNothing to do: {bench.snakemake(**configs['large']).seconds:.1f} s")
    write_perturbed(labels[::100], bench.work / "large", seed=1)
    again = bench.snakemake("features", **configs["large"]).seconds
    reused = read_notes(bench.results("large") / "faces/faces.parquet")["reused"]
    print(f"Per-image stages after 1% change: {again:.0f} s, with {reused:,} faces reused")


def write_perturbed(labels, folder, seed):
    each(lambda r: perturb(r.path, folder / r.file, [seed, r.Index]), labels.itertuples())


def seconds_by_stage(run):
    """Each log ends with its job's time."""
    seconds = Counter()
    for log in (run / "logs").rglob("*.log"):
        stage = log.relative_to(run / "logs").parts[0].removesuffix(".log")
        seconds[stage] += float(log.read_text("utf-8").split()[-2])
    return seconds


def approximation(bench):
    nystrom = {"exact_limit": 1}
    recipes = {"fusion": {"svm": nystrom}, "classical": {"gender": {"kernel_ridge": nystrom}}}
    bench.snakemake(name="nystrom", methods=list(recipes), recipes=recipes, **bench.data("lfw"))
    header("Nyström forced on LFW", "Accuracy", "Balanced")
    for method, result in bench.metrics("nystrom").iterrows():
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
