# Which face trains and which tests, in each fold.

IMAGE_TABLES = {
    "manifest": rules.manifest.output.manifest,
    "faces": PACKED["faces"],
    "copies": rules.copies.output.copies,
}


rule split:
    input:
        **IMAGE_TABLES,
    output:
        splits=f"{RUN}/splits/{{split}}.parquet",
    log:
        f"{RUN}/logs/split/{{split}}.log",
    threads: 1
    resources:
        mem_mb=grows(300, 6),
        runtime=grows(5, 0.01),
    params:
        settings=lambda wildcards: job_settings(
            "split",
            protocol=plan.splits[wildcards.split].to_json(),
            max_skipped=settings.max_skipped,
        ),
    script:
        JOB
