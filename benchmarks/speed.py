"""Speed against peers, each measured in this run on the same cores."""

import shutil
from contextlib import contextmanager
from functools import partial

import cv2
import numpy as np
import pandas as pd
from harness import fastest, header, main, row
from PIL import Image
from skimage.feature import local_binary_pattern

import facegender
from facegender.raw.labels import LabelSources

READ_WHOLE = (
    "import sys, pathlib, cv2\nfor p in pathlib.Path(sys.argv[1]).iterdir(): cv2.imread(str(p))"
)
READ_FRAMES = "import sys, cv2\nv = cv2.VideoCapture(sys.argv[1])\nwhile v.read()[0]: pass"


def compare(work, ours, peer_name, peer):
    ratio = f"{peer / ours:.1f}× as fast" if ours < peer else f"{ours / peer:.1f}× its time"
    row(work, f"{ours:.3g} s", peer_name, f"{peer:.3g} s", ratio)


def cold(bench, name, *arguments, **config):
    shutil.rmtree(bench.results(name), ignore_errors=True)
    return bench.snakemake(*arguments, name=name, **config).seconds


@contextmanager
def one_core(bench):
    cores, bench.cores = bench.cores, 1
    yield
    bench.cores = cores


def against_dlib(bench):
    for name in ("lfw", "fairface"):
        labels = bench.labels(name).dropna(subset="gender")
        folder = bench.copy(labels.query("split == 'test'") if "split" in labels else labels, name)
        arguments = ["predict", "gender", folder, "--detector", bench.yunet, "--out", "out.csv"]
        with one_core(bench):
            ours = bench.facegender(*arguments).seconds
            peer = bench.dlib("gender", bench.shared / "faces" / name)["seconds"]
        compare(f"`predict gender`, {name}, one core", ours, "dlib", peer)


def identity(bench):
    labels = bench.labels("lfw").groupby("subject").filter(lambda person: len(person) >= 20)
    enrolled, photos = (labels.groupby("subject").head(count) for count in (5, 20))
    config = {"images": bench.copy(enrolled, "five"), "detector": bench.yunet}
    bench.snakemake("models", methods=["best"], **config)
    model, folder = bench.results("five") / "models/identity/best", bench.copy(photos, "twenty")
    with one_core(bench):
        ours = bench.facegender("predict", model, folder, "--out", "out.csv").seconds
        peer = bench.dlib("identity", bench.shared / "faces/lfw", 5)["core_ms_an_image"]
    work = f"`predict` with a `best` identity model, {len(photos):,} photos, one core"
    compare(work, ours, "dlib", peer * len(photos) / 1000)


def against_stock(bench):
    stock = bench.stock("lfw", "rbf")
    for method in ("best", "fusion"):
        seconds = cold(bench, method, methods=[method], **bench.data("lfw"))
        work = f"LFW, `{method}`, cold ({bench.metrics(method).accuracy[method]:.1%})"
        compare(work, seconds, f"Stock script, RBF ({stock['accuracy']:.1%})", stock["seconds"])


def after_a_change(bench):
    labels = bench.labels("lfw")
    config = bench.data("lfw") | {"images": bench.copy(labels, "lfw")}
    first = cold(bench, "changed", "features", **config)
    for file in labels.file[::100]:
        Image.open(config["images"] / file).rotate(2).save(config["images"] / file)
    again = bench.snakemake("features", name="changed", **config).seconds
    compare("LFW's per-image stages after 1% of the images change", again, "Their cold run", first)

    rest = bench.snakemake(name="changed", **config).seconds
    recipes = {"ridge_kl": {"ridge": {"penalty": 3}}}
    again = bench.snakemake(name="changed", recipes=recipes, **config).seconds
    compare("LFW after a new ridge λ, to the report", again, "The cold run", first + rest)


def library(bench):
    labels = bench.labels("orl")
    images = np.stack([cv2.imread(path, cv2.IMREAD_GRAYSCALE) for path in labels.path])
    y = np.unique(labels.subject, return_inverse=True)[1]
    train = np.arange(len(y)) % 2 == 0

    def ours():
        features = np.sqrt(
            facegender.Lbp(5).transform(facegender.Preprocess(62).transform(images)),
            dtype=np.float32,
        )
        scores = facegender.Pca(600).fit(features[train]).transform(features)
        return facegender.SimplexRidge().fit(scores[train], y[train]).predict(scores[~train])

    def lbph():
        recogniser = cv2.face.LBPHFaceRecognizer_create()
        recogniser.train(list(images[train]), y[train])
        return [recogniser.predict(image)[0] for image in images[~train]]

    own, peer = (np.mean(answers() == y[~train]) for answers in (ours, lbph))
    compare(
        f"ORL identity through the library ({own:.1%})",
        fastest(ours),
        f"`cv2.face` LBPH ({peer:.1%})",
        fastest(lbph),
    )


def lbp(bench):
    cv2.setNumThreads(1)
    paths = bench.labels("lfw").path[:1000]
    images = np.stack([cv2.imread(path, cv2.IMREAD_GRAYSCALE)[61:189, 61:189] for path in paths])
    first_bin = 59 * np.add.outer(np.arange(128) // 16 * 8, np.arange(128) // 16)

    def scikit_image():
        for image in images:
            codes = local_binary_pattern(image, 8, 1, "nri_uniform").astype(int)
            np.bincount((first_bin + codes).ravel(), minlength=59 * 64)

    ours = fastest(lambda: facegender.lbp_histograms(images, (8, 8)))
    compare("LBP of 1,000 images, 128 x 128, one core", ours, "scikit-image", fastest(scikit_image))


def start_up(bench):
    (bench.work / "empty.smk").write_text("rule all:\n    input: 'empty.smk'\n")
    empty = fastest(lambda: bench.python("-m", "snakemake", "-s", "empty.smk", "--cores", 1))
    compare("The default ORL run, cold", cold(bench, "orl"), "An empty Snakemake run", empty)
    idle = fastest(lambda: bench.snakemake(name="orl"))
    compare("The same, with nothing to do", idle, "The same", empty)


def predict(bench):
    ready = partial(bench.facegender, "predict", "gender", "--detector", bench.yunet)
    one = fastest(partial(ready, bench.labels("lfw").path[0]), 7)
    peer = fastest(lambda: bench.python("-c", "import cv2"), 7)
    compare("`predict gender`, one photo, whole process", one, "`import cv2`", peer)

    (large := bench.work / "large").mkdir(exist_ok=True)
    grain = np.random.default_rng(0).normal(0, 3, (3000, 4000, 1))
    for number, path in enumerate(bench.labels("london").path[:30]):
        pixels = np.asarray(Image.open(path).resize((4000, 4000)))[500:3500] + grain
        photo = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
        photo.save(large / f"{number}.jpg", quality=92)
    peer = fastest(lambda: bench.python("-c", READ_WHOLE, large), 2)
    ours = fastest(partial(ready, large), 2)
    compare("`predict gender`, 30 JPEGs of 12 megapixels", ours, "`cv2.imread` alone", peer)

    video = cv2.VideoWriter(
        str(bench.work / "a.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 30, (1280, 720)
    )
    for path in bench.labels("london").path[:60]:
        frame = np.pad(cv2.imread(path), [(90, 90), (370, 370), (0, 0)], "edge")
        for shift in range(30):
            video.write(np.roll(frame, shift, axis=1))
    video.release()
    peer = fastest(lambda: bench.python("-c", READ_FRAMES, "a.mp4"), 2)
    ours = fastest(partial(ready, "a.mp4"), 2)
    compare("`predict gender`, a minute of 720p video", ours, "Reading its frames alone", peer)


def tables(bench):
    random = np.random.default_rng(0)
    labels = pd.DataFrame({"file": [f"{number}.jpg" for number in range(10**6)]})
    for column, values in {"gender": "FM", "race": "abcdefg", "age": "123456789"}.items():
        labels[column] = random.choice(list(values), len(labels))
    answers = labels[["file"]].assign(
        predicted=labels.gender.where(random.random(10**6) < 0.9, "M")
    )
    answers["confidence"] = random.uniform(0.5, 1, len(labels)).round(3)
    seconds = []
    for count in (10**5, 10**6):
        labels[:count].to_csv(bench.work / "labels.csv", index=False)
        answers[:count].to_csv(bench.work / "answers.csv", index=False)
        seconds.append(
            bench.facegender("evaluate", "answers.csv", "--labels", "labels.csv").seconds
        )
    compare("`evaluate` on a million answers", seconds[1], "On a tenth of them", seconds[0])


def celeba_labels(bench):
    """Its three tables, with 40 attributes, read as a run reads them."""
    random, seconds = np.random.default_rng(0), []
    for count in (20_260, 202_599):
        files = pd.Index([f"{number:06}.jpg" for number in range(1, count + 1)])
        attributes = ["Male", *(f"Attribute_{number}" for number in range(39))]
        table = pd.DataFrame(random.choice([-1, 1], (count, 40)), files, attributes)
        paths = [bench.work / f"{name}.txt" for name in ("attributes", "identity", "partition")]
        paths[0].write_text(f"{count}\n" + table.to_csv(sep=" ").removeprefix(" "))
        for path, values in zip(paths[1:], (count // 20, 3), strict=True):
            pd.Series(random.integers(values, size=count), files).to_csv(
                path, sep=" ", header=False
            )
        columns = {"identity.txt": {"subject": "2"}, "partition.txt": {"split": "2"}}
        sources = LabelSources(str(bench.work), list(map(str, paths)), columns=columns)
        seconds.append(fastest(partial(sources.read, files.tolist()), 1))
    compare("Reading labels of CelebA's size", seconds[1], "A tenth of them", seconds[0])


if __name__ == "__main__":
    header("Work", "Time", "Peer", "Its time", "Ratio")
    parts = [against_dlib, identity, predict, against_stock, after_a_change, start_up]
    main(__doc__, [*parts, library, lbp, tables, celeba_labels])
