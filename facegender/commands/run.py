"""`facegender run`: Snakemake, on the workflow that came with the package."""

from pathlib import Path

HELP = """\
usage: facegender run [STAGE ...] --cores N [--config KEY=VALUE ...]

Train and test classifiers on labelled photos. Only what a change affects is redone.

stages (default: everything up to the report, and your sweeps):
  raw, faces, preprocessed, features, splits, models, predictions, reports
  sweeps, papers    the sweeps in your config; the three papers' experiments
  network           train a network of your own
  clean             list and remove the stage files that this config does not use

options:
  --cores N         how many cores to use, or all
  --config K=V ...  settings, laid over config.yaml; stages go before it. The main ones:
      images=DIR        a folder or an archive (default: the ORL faces)
      labels=FILE       a table of labels (default: the folders' names)
      targets=A,B       identity, or columns of the labels (default: gender,identity)
      methods=A,B       pca_lda, fusion, ridge_kl, best, classical, deep
      detector=KIND     yunet, haar, or none for photos already cropped to the face
      name=NAME         the run's folder under results
  --configfile F    settings from another file
  --dry-run         list the jobs, and run none
  --verbose         print Snakemake's full account, which is also in .snakemake/log

`facegender init` writes a config.yaml that explains every setting.
Any other option is Snakemake's own: see `snakemake --help`."""


def workflow_folder() -> Path:
    """Inside an installed wheel, or the clone itself for an editable install."""
    package = Path(__file__).parents[1]
    return package / "packaged" if (package / "packaged").is_dir() else package.parent


def run(arguments: list[str]) -> None:
    if {"-h", "--help"} & set(arguments):
        print(HELP)
        return
    from snakemake.cli import main

    main(["--snakefile", str(workflow_folder() / "Snakefile"), *arguments])
