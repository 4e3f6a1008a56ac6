"""What the benchmarks share: their arguments, measured processes, and Markdown tables."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import pandas as pd

ROOT = Path(__file__).parents[1]


class Cost(NamedTuple):
    seconds: float
    peak_gb: float  # of the largest single process
    output: str


class Bench:
    """Parses the command line, and runs commands in a work folder."""

    def __init__(self, description, parts=()):
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("shared", type=Path, help="holds faces/ and models/")
        parser.add_argument("--work", type=Path, help="keep results here (default: a new folder)")
        parser.add_argument("--only", nargs="+", choices=parts, default=parts)
        arguments = parser.parse_args()
        self.shared, self.only = arguments.shared.resolve(), arguments.only
        self.work = (arguments.work or Path(tempfile.mkdtemp(prefix="facegender-"))).resolve()
        self.work.mkdir(parents=True, exist_ok=True)
        self.yunet = self.shared / "models" / "face_detection_yunet_2023mar.onnx"
        self.cores = len(os.sched_getaffinity(0))

    def run(self, *command):
        """On as many cores as `self.cores` says."""
        cores = sorted(os.sched_getaffinity(0))[: self.cores]
        start = time.perf_counter()
        with subprocess.Popen(
            list(map(str, command)),
            cwd=self.work,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            preexec_fn=lambda: os.sched_setaffinity(0, cores),
        ) as process:
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(output[-3000:])
        return Cost(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9, output)

    def python(self, *arguments):
        return self.run(sys.executable, *arguments)

    def facegender(self, *arguments):
        return self.python("-m", "facegender", *arguments)

    def snakemake(self, *arguments, **config):
        pairs = [
            f"{k}={json.dumps(v) if isinstance(v, list | dict) else v}" for k, v in config.items()
        ]
        return self.python(
            "-m",
            "snakemake",
            "-s",
            ROOT / "Snakefile",
            "--cores",
            self.cores,
            *arguments,
            "--config",
            *pairs,
        )

    def data(self, name):
        """The config of one of the shared data sets."""
        folder = self.shared / "faces" / name
        detector = "none" if name == "orl" else self.yunet
        return {"images": folder / "images", "labels": folder / "labels.csv", "detector": detector}

    def labels(self, name):
        """A data set's labels, with each image's `path`."""
        table = pd.read_csv(self.data(name)["labels"], dtype=str)
        return table.assign(path=[str(self.data(name)["images"] / file) for file in table.file])

    def copy(self, labels, name):
        """A folder that holds just these images."""
        for path, file in zip(labels.path, labels.file, strict=True):
            (self.work / name / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, self.work / name / file)
        return self.work / name

    def stock(self, name, kernel):
        return self.peer("stock_gender.py", self.shared / "faces" / name, kernel)

    def dlib(self, *arguments):
        return self.peer("dlib_ready.py", *arguments)

    def peer(self, script, *arguments):
        """Its result, with the time of its whole process."""
        cost = self.python(ROOT / "benchmarks/peers" / script, *arguments)
        return json.loads(cost.output.splitlines()[-1]) | {"seconds": cost.seconds}

    def results(self, name):
        return self.work / "results" / name

    def metrics(self, name):
        return pd.read_parquet(self.results(name) / "reports/metrics.parquet").set_index("method")


def header(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def percent(*shares):
    return " / ".join(f"{100 * share:.1f}" for share in shares)


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def fastest(work, repeats=3):
    """The seconds of the quickest call, which is the one least disturbed."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def main(description, parts):
    """Run the functions that `--only` names, or all of them."""
    by_name = {part.__name__: part for part in parts}
    bench = Bench(description, list(by_name))
    for name in bench.only:
        by_name[name](bench)
