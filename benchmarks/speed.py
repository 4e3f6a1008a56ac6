"""Speed against peers, each measured in this run on the same cores."""

import shutil
from functools import partial

import cv2
import numpy as np
from harness import Bench, fastest, header, row
from PIL import Image
from skimage.feature import local_binary_pattern

import facegender

DECODE_AND_DETECT = """
import os, sys, threading, cv2
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
cv2.setNumThreads(1)
own = threading.local()
def detect(path):
    if not hasattr(own, "net"):
        own.net = cv2.FaceDetectorYN.create(sys.argv[2], "", (128, 128))
    own.net.detect(cv2.resize(cv2.imread(str(path)), (128, 128), interpolation=cv2.INTER_AREA))
with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
    list(pool.map(detect, Path(sys.argv[1]).iterdir()))
"""
OWN_DECODE_AND_DETECT = """
import sys
from facegender.numerics import threads
threads.pin_libraries()
from pathlib import Path
from facegender.faces.yunet import YuNet
detector = YuNet(Path(sys.argv[2]).read_bytes())
threads.each(lambda path: sum(1 for _ in detector.crops(path)), Path(sys.argv[1]).iterdir())
"""
READ_WHOLE = (
    "import sys, pathlib, cv2\nfor p in pathlib.Path(sys.argv[1]).iterdir(): cv2.imread(str(p))"
)


def compare(work, ours, peer_name, peer, bar, slower=False):
    """`bar` is the least speed-up or, if `slower`, the most that our time may be of the peer's."""
    ratio = ours / peer if slower else peer / ours
    met = ratio <= bar if slower else ratio >= bar
    words = "its time" if slower else "as fast"
    row(
        work,
        f"{ours:.3g} s",
        peer_name,
        f"{peer:.3g} s",
        f"{ratio:.2f}x {words}",
        f"{bar}x" + ("" if met else ", missed"),
    )


def cold(bench, name, **config):
    shutil.rmtree(bench.results(name), ignore_errors=True)
    return bench.snakemake(name=name, **config).seconds


def against_stock(bench):
    stock = bench.stock("lfw", "rbf")
    for method, bar in (("fusion", 5), ("best", 2)):
        seconds = cold(bench, method, methods=[method], **bench.data("lfw"))
        accuracy = bench.metrics(method).accuracy[method]
        peer = f"Stock script, RBF ({stock['accuracy']:.1%})"
        compare(f"LFW, `{method}`, cold ({accuracy:.1%})", seconds, peer, stock["seconds"], bar)


def from_aligned(bench):
    config = bench.data("lfw") | {"name": "ridge_kl", "methods": ["ridge_kl"]}
    shutil.rmtree(bench.results("ridge_kl"), ignore_errors=True)
    bench.snakemake("raw", "faces", **config)
    seconds = bench.snakemake("predictions", **config).seconds
    peer = bench.stock("lfw", "linear")["seconds"]
    compare(
        "LFW, `ridge_kl`, aligned faces to predictions", seconds, "Stock script, linear", peer, 2
    )


def new_penalty(bench):
    whole = cold(bench, "lfw", **bench.data("lfw"))
    recipes = {"ridge_kl": {"ridge": {"penalty": 3}}}
    again = bench.snakemake(recipes=recipes, **bench.data("lfw")).seconds
    compare(
        "LFW after a new ridge λ, report included",
        again,
        "The cold run, all methods",
        whole,
        0.2,
        slower=True,
    )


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
        10,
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
    compare(
        "LBP of 1,000 images, 128 x 128, one core", ours, "scikit-image", fastest(scikit_image), 40
    )


def start_up(bench):
    (bench.work / "empty.smk").write_text("rule all:\n    input: 'empty.smk'\n")
    empty = fastest(
        lambda: bench.python("-m", "snakemake", "-s", "empty.smk", "--cores", bench.cores)
    )
    compare(
        "Default ORL run, cold",
        cold(bench, "orl"),
        "An empty Snakemake run",
        empty,
        25,
        slower=True,
    )
    idle = fastest(lambda: bench.snakemake(name="orl"))
    compare("The same, with nothing to do", idle, "The same", empty, 2, slower=True)


def predict(bench):
    bench.snakemake("models", name="fusion", methods=["fusion"], **bench.data("lfw"))
    model, paths = bench.results("fusion") / "models/gender/fusion", bench.labels("lfw").path

    one = fastest(lambda: bench.facegender("predict", model, paths[0]), 7)
    peer = fastest(lambda: bench.python("-c", "import cv2"), 7)
    compare("`predict`, one photo, whole process", one, "`import cv2`", peer, 5, slower=True)

    many, large = bench.work / "many", bench.work / "large"
    for folder in (many, large):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
    for number, path in enumerate(paths[:10_000]):
        (many / f"{number}.jpg").symlink_to(path)
    ours = fastest(lambda: bench.facegender("predict", model, many, "--out", "many.csv"), 2)
    for name, script in (
        ("Its own decoding and detection", OWN_DECODE_AND_DETECT),
        ("A bare OpenCV loop: one look a photo, no alignment", DECODE_AND_DETECT),
    ):
        peer = fastest(partial(bench.python, "-c", script, many, bench.yunet), 2)
        compare("`predict`, 10,000 photos", ours, name, peer, 0.7)

    grain = np.random.default_rng(0).normal(0, 3, (3000, 4000, 1))
    for number, path in enumerate(bench.labels("london").path[:60]):
        pixels = np.asarray(Image.open(path).resize((4000, 4000)))[500:3500] + grain
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(
            large / f"{number}.jpg", quality=92
        )
    ours = fastest(lambda: bench.facegender("predict", model, large, "--out", "large.csv"), 2)
    peer = fastest(lambda: bench.python("-c", READ_WHOLE, large), 2)
    compare("`predict`, 60 JPEGs of 12 megapixels", ours, "`cv2.imread` alone", peer, 1)


PARTS = {
    f.__name__: f
    for f in (against_stock, from_aligned, new_penalty, library, lbp, start_up, predict)
}

if __name__ == "__main__":
    bench = Bench(__doc__, list(PARTS))
    header("Work", "Time", "Peer", "Its time", "Ratio", "Aim")
    for part in bench.only:
        PARTS[part](bench)
