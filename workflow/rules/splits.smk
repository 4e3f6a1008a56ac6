# Which face trains and which tests, in each fold.

IMAGE_TABLES = {
    "manifest": rules.manifest.output.manifest,
    "faces": PACKED["faces"],
    "copies": rules.copies.output.copies,
}


rule face_groups:
    input:
        faces=PACKED["faces"],
        embeddings=lambda wildcards: files_of(next(iter(plan.grouped_by.values()))),
    output:
        table=f"{RUN}/faces/face_groups.parquet",
    log:
        f"{RUN}/logs/face_groups.log",
    threads: plan.threads()
    resources:
        mem_mb=grows(400, 10),
        runtime=grows(5, 0.02),
    params:
        settings=settings_for("face_groups"),
    run:
        hand_to_worker(params.settings, input, output, threads, log)


rule split:
    input:
        **IMAGE_TABLES,
        face_groups=lambda wildcards: (
            rules.face_groups.output.table if wildcards.split in plan.grouped_by else []
        ),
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
    run:
        hand_to_worker(params.settings, input, output, threads, log)
