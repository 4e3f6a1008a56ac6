"""Each recipe of docs/data.md, on a miniature of the data set as it is distributed."""

import re
import shlex
import shutil
import sys

import pandas as pd
import pytest
from support import ROOT, run, write_rows

PAGE = (ROOT / "docs" / "data.md").read_text("utf-8")
LAYOUTS = {
    "ORL": ["att_faces/README", *(f"att_faces/s{p}/{n}.pgm" for p in (1, 2) for n in (1, 2))],
    "Yale": [
        "yalefaces/Readme.txt",
        *(f"yalefaces/subject0{p}.{n}" for p in (1, 2) for n in ("happy", "sad")),
    ],
    "LFW": [f"lfw/{name}/{name}_0001.jpg" for name in ("Ann_A", "Bea_B", "Cy_C", "Dan_D")],
    "FairFace": [f"fairface/{part}/{n}.jpg" for part in ("train", "val") for n in (1, 2)],
    "UTKFace": [f"UTKFace/2{n}_{n % 2}_3_2017010914240807{n}.jpg.chip.jpg" for n in range(4)],
}
EXPECTED = {
    "ORL": {"subject": ["s1", "s1", "s2", "s2"]},
    "Yale": {"subject": ["subject01"] * 2 + ["subject02"] * 2, "condition": ["happy", "sad"] * 2},
    "LFW": {
        "subject": ["Ann_A", "Bea_B", "Cy_C", "Dan_D"],
        "gender": ["female"] * 2 + ["male"] * 2,
    },
    "FairFace": {"split": ["train"] * 2 + ["test"] * 2, "gender": ["female", "male"] * 2},
    "UTKFace": {"gender": ["male", "female"] * 2, "age": ["20", "21", "22", "23"]},
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_documented_recipe(tmp_path, name):
    for file in LAYOUTS[name]:
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).write_text(file)
    if name == "LFW":
        shutil.make_archive(str(tmp_path / "lfw"), "gztar", tmp_path, "lfw")
        (tmp_path / "lfw.tar.gz").rename(tmp_path / "lfw.tgz")
        write_rows(
            tmp_path / "genders.csv",
            [["subject", "gender"], *zip(*EXPECTED[name].values(), strict=True)],
        )
    for part in ("train", "val"):
        rows = [
            [f"{part}/{n}.jpg", "3-9", gender, "Black", "True"]
            for n, gender in ((1, "Female"), (2, "Male"))
        ]
        write_rows(
            tmp_path / f"fairface_label_{part}.csv",
            [["file", "age", "gender", "race", "service_test"], *rows],
        )

    documented = re.search(rf"### {name}\n.*?```sh\nfacegender run (.*?)```", PAGE, re.DOTALL)[1]
    run(
        [
            sys.executable,
            "-m",
            "facegender",
            "run",
            "raw",
            *shlex.split(documented.replace("\\\n", "")),
        ],
        tmp_path,
    )
    manifest = pd.read_parquet(next(tmp_path.glob("results/*/raw/manifest.parquet")))
    assert manifest[list(EXPECTED[name])].to_dict("list") == EXPECTED[name]
