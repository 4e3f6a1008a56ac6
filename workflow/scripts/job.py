from pathlib import Path

from facegender.pipeline.runner import run_job

run_job(
    snakemake.params.settings,
    dict(snakemake.input.items()),
    dict(snakemake.output.items()),
    snakemake.threads,
    Path(snakemake.log[0]),
)
