"""`facegender run`: Snakemake, on the workflow that came with the package."""

from pathlib import Path


def workflow_folder() -> Path:
    """Inside an installed wheel, or the clone itself for an editable install."""
    package = Path(__file__).parents[1]
    return package / "packaged" if (package / "packaged").is_dir() else package.parent


def run(arguments: list[str]) -> None:
    from snakemake.cli import main

    main(["--snakefile", str(workflow_folder() / "Snakefile"), *arguments])
