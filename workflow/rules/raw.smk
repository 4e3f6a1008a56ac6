# The images and their labels. Users' paths reach a job only inside its JSON settings.

UNPACKED = {} if plan.survey.is_folder else {"unpacked": directory(f"{RUN}/raw/unpacked")}


rule index:
    output:
        **UNPACKED,
        images=f"{RUN}/raw/images.parquet",
    log:
        f"{RUN}/logs/index.log",
    threads: 4
    resources:
        mem_mb=grows(300, 2),
        runtime=grows(10, 0.5),
    params:
        settings=settings_for(
            "index",
            images=settings.images,
            encoding=None if plan.survey.is_folder else settings.encoding,
            fingerprint=plan.survey.images_fingerprint,
        ),
    run:
        hand_to_worker(params.settings, input, output, threads, log)


rule manifest:
    input:
        images=rules.index.output.images,
    output:
        manifest=f"{RUN}/raw/manifest.parquet",
    log:
        f"{RUN}/logs/manifest.log",
    threads: 1
    resources:
        mem_mb=grows(300, 3),
        runtime=grows(5, 0.01),
    params:
        settings=settings_for(
            "manifest",
            sources=asdict(settings.label_sources),
            fingerprint=plan.survey.labels_fingerprint,
        ),
    run:
        hand_to_worker(params.settings, input, output, threads, log)
