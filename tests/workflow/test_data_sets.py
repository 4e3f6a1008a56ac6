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
        *(f"yalefaces/subject0{name}" for name in ("1.gif", "1.sad", "2.happy", "2.sad")),
    ],
    "LFW": [f"lfw/{name}/{name}_0001.jpg" for name in ("Ann_A", "Bea_B", "Cy_C", "Dan_D")],
    "FairFace": [f"fairface/{part}/{n}.jpg" for part in ("train", "val") for n in (1, 2)],
    "UTKFace": [f"UTKFace/2{n}_{n % 2}_3_2017010914240807{n}.jpg.chip.jpg" for n in range(4)],
    "CelebA": [f"img_align_celeba/00000{n}.jpg" for n in range(4)],
    "Adience": [f"aligned/9@N0/landmark_aligned_face.{n}.a_o.jpg" for n in range(5)],
    "Roboflow": [f"export/{part}/{n}_jpg.rf.0a.jpg" for part in ("train", "valid") for n in (0, 1)],
    "Hugging Face": [f"imagefolder/{part}/{n}.jpg" for part in ("test", "train") for n in (0, 1)],
}
TABLES = {
    "list_attr_celeba.txt": "4\nBald Male \n"
    + "".join(f"00000{n}.jpg -1 {2 * (n % 2) - 1:2}\n" for n in range(4)),
    "identity_CelebA.txt": "".join(f"00000{n}.jpg 1{n}\n" for n in range(4)),
    "list_eval_partition.txt": "".join(f"00000{n}.jpg {s}\n" for n, s in enumerate("0012")),
    "fold_0_data.txt": "user_id\toriginal_image\tface_id\tage\tgender\n"
    + "".join(f"9@N0\ta_o.jpg\t{n}\t(0, 2)\t{g}\n" for n, g in enumerate("fmfmu")),
    **{
        f"export/{part}/_classes.csv": "filename, female, male\n"
        "0_jpg.rf.0a.jpg, 1, 0\n1_jpg.rf.0a.jpg, 0, 1\n"
        for part in ("train", "valid")
    },
    **{
        f"imagefolder/{part}/metadata.jsonl": '{"file_name": "0.jpg", "label": "female"}\n'
        '{"file_name": "1.jpg", "label": "male"}\n'
        for part in ("train", "test")
    },
}
BOTH = ["female", "male"] * 2
EXPECTED = {
    "ORL": {"subject": ["s1", "s1", "s2", "s2"]},
    "Yale": {
        "subject": ["subject01"] * 2 + ["subject02"] * 2,
        "condition": ["", "sad", "happy", "sad"],
    },
    "LFW": {
        "subject": ["Ann_A", "Bea_B", "Cy_C", "Dan_D"],
        "gender": ["female"] * 2 + ["male"] * 2,
    },
    "FairFace": {"split": ["train"] * 2 + ["test"] * 2, "gender": ["female", "male"] * 2},
    "UTKFace": {"gender": ["male", "female"] * 2, "age": ["20", "21", "22", "23"]},
    "CelebA": {
        "gender": BOTH,
        "subject": ["10", "11", "12", "13"],
        "split": ["train"] * 2 + ["test"] * 2,
    },
    "Adience": {"gender": [*BOTH, ""], "subject": list("01234")},
    "Roboflow": {"gender": BOTH, "split": ["train"] * 2 + ["test"] * 2},
    "Hugging Face": {"gender": BOTH, "split": ["test"] * 2 + ["train"] * 2},
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_documented_recipe(tmp_path, name):
    for file, text in (TABLES | {file: file for file in LAYOUTS[name]}).items():
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).write_text(text)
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
    assert manifest[list(EXPECTED[name])].fillna("").to_dict("list") == EXPECTED[name]


def test_no_documented_command_has_a_bare_bracket_or_pattern():
    """zsh would take it for a pattern of file names, and stop."""
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for block in re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
            assert not re.search(r"[\[{*?]", re.sub(r"'[^']*'|#.*", "", block)), block
