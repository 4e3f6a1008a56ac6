"""The package outside the checkout."""

import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest
from support import ROOT, run, write_people

PACKAGED = [
    "facegender",
    "workflow",
    "profiles",
    "Snakefile",
    "config.yaml",
    "pyproject.toml",
    "README.md",
    "LICENSE",
]


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_install_runs_in_any_folder(tmp_path, way):
    source, environment, project = tmp_path / "source", tmp_path / "env", tmp_path / "project"
    source.mkdir()
    for name in PACKAGED:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    if way == "wheel":
        run([sys.executable, "-m", "build", "--wheel", "--no-isolation"], source)
        requirement = str(next(source.glob("dist/*.whl")))
    else:
        for git in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=t", "-c", "user.email=t@t", "commit", "-m", "t"],
        ):
            run(["git", *git], source)
        requirement = f"git+{source.as_uri()}"

    # Borrow the dependencies. A path in a .pth file does not bring the editable install along.
    venv.create(environment)
    site = next(environment.glob("lib/*/site-packages"))
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python, command = environment / "bin/python", environment / "bin/facegender"
    run(
        [
            python,
            "-m",
            "pip",
            "install",
            "--no-deps",
            "--no-build-isolation",
            "--ignore-installed",
            requirement,
        ],
        tmp_path,
    )
    shutil.rmtree(source)
    where = subprocess.check_output(
        [python, "-c", "import facegender; print(facegender.__file__)"], cwd=tmp_path, text=True
    )
    assert where.startswith(str(site))

    write_people(project)
    run([command, "init"], project)
    config = project / "config.yaml"
    edited = config.read_text("utf-8").replace("images: null", "images: photos")
    config.write_text(edited.replace("pca: {components: 600}", ""), "utf-8")
    output = run(
        [command, "run", "--cores", "2", "--config", "detector=none", "methods=[ridge_kl]"], project
    )
    assert "Report: results/photos/reports/report.html" in output
    assert not list(project.glob("results/photos/models/stages/*/pca-*"))
    assert "packaged/profiles/default" in output
    assert "already here" in run([command, "init"], project, fails=True)
    assert " p3 " in run(
        [command, "predict", "results/photos/models/identity/ridge_kl", "photos/p3"], project
    )
