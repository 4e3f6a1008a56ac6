"""Crashes, a full disk, and input past the limits."""

import os
import resource
import signal
import struct
import subprocess
import sys
import zipfile
import zlib

import pandas as pd
import pytest
from support import run, snakemake, snakemake_command

SETTINGS = {"methods": ["ridge_kl"], "targets": ["gender"]}
PREDICTIONS = "results/photos/predictions/gender/ridge_kl.parquet"


@pytest.fixture
def settings(trained):
    return SETTINGS | {"images": str(trained / "photos"), "labels": str(trained / "labels.csv")}


def limited(**limits):
    def apply():
        for name, value in limits.items():
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (value, value))

    return apply


@pytest.mark.parametrize("artifact", ["raw/images.parquet", "faces/crops.npy", "models/stages"])
def test_a_killed_run_finishes_with_the_same_predictions(trained, tmp_path, settings, artifact):
    command = snakemake_command("predictions", **settings)
    with subprocess.Popen(
        command, cwd=tmp_path, stderr=subprocess.DEVNULL, start_new_session=True
    ) as process:
        while not (tmp_path / "results/photos" / artifact).exists():
            assert process.poll() is None
        os.killpg(process.pid, signal.SIGKILL)
    assert not (tmp_path / PREDICTIONS).exists()
    snakemake(tmp_path, "predictions", **settings)
    assert pd.read_parquet(tmp_path / PREDICTIONS).equals(pd.read_parquet(trained / PREDICTIONS))


def test_a_full_disk_leaves_nothing_half_written(trained, tmp_path, settings):
    command = snakemake_command("predictions", **settings)
    output = run(command, tmp_path, fails=True, preexec_fn=limited(FSIZE=1_000_000))
    assert "File too large" in output
    assert not list((tmp_path / "results").rglob("*npy*"))
    snakemake(tmp_path, "predictions", **settings)
    assert pd.read_parquet(tmp_path / PREDICTIONS).equals(pd.read_parquet(trained / PREDICTIONS))


def test_too_many_pixels_are_refused_within_caps(trained, tmp_path):
    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    header = struct.pack(">IIBBBBB", 60_000, 60_000, 8, 2, 0, 0, 0)
    png = (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(bytes(10**6)))
    )
    (tmp_path / "huge.png").write_bytes(png)
    model = trained / "results/photos/models/gender/ridge_kl"
    command = [sys.executable, "-m", "facegender", "predict", str(model), "huge.png"]
    assert "limit of 250 megapixels" in run(
        command, tmp_path, preexec_fn=limited(AS=2 * 10**9, CPU=10)
    )


def test_an_archive_that_unpacks_too_far_is_refused_within_caps(tmp_path):
    with zipfile.ZipFile(tmp_path / "huge.zip", "w") as archive:
        for number in range(3):
            archive.writestr(f"{number}/a.jpg", b"x")
            archive.filelist[-1].file_size = 2**29
    command = snakemake_command(images="huge.zip", labels=None)
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    output = run(
        command, tmp_path, fails=True, env=environment, preexec_fn=limited(AS=3 * 10**9, CPU=10)
    )
    assert "past the limits for an archive" in output
