# Which face trains and which tests, in each fold.


rule split:
    input:
        manifest=rules.manifest.output.manifest,
        faces=PACKED["faces"],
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
            protocol=asdict(plan.splits[wildcards.split]),
            max_skipped=settings.max_skipped,
        ),
    script:
        JOB
