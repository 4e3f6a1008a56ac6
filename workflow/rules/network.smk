# `snakemake network`: train a network like the built-in one on the configured images.

TRAINING = settings.training


rule teach:
    input:
        **PACKED,
    output:
        features=f"{RUN}/network/teacher/part-{{part}}.parquet",
    log:
        f"{RUN}/logs/teach/{{part}}.log",
    threads: shard_threads(is_costly=True)
    resources:
        mem_mb=grows(800, 1),
        runtime=5 + settings.shard_size // 1000,
    params:
        settings=lambda wildcards: job_settings(
            "teach", **network_settings(TRAINING.teacher), **shard_of(wildcards)
        ),
    run:
        hand_to_worker(params.settings, input, output, threads, log)


rule train_network:
    input:
        **PACKED,
        manifest=rules.manifest.output.manifest,
        copies=rules.copies.output.copies,
        embeddings=expand(rules.teach.output.features, part=PARTS),
        second_teacher=files_of(plan.second_teacher) if plan.second_teacher else [],
    output:
        weights=f"{RUN}/network/weights.pt",
    log:
        f"{RUN}/logs/train_network.log",
    threads: plan.threads(is_costly=True)
    resources:
        mem_mb=grows(2000, 25),
        runtime=grows(10, TRAINING.epochs / 5),
    params:
        settings=settings_for(
            "train_network", **asdict(TRAINING), seed=settings.seed, device=settings.device
        ),
    run:
        hand_to_worker(params.settings, input, output, threads, log)


rule export_network:
    input:
        **PACKED,
        copies=rules.copies.output.copies,
        weights=rules.train_network.output.weights,
    output:
        network=f"{RUN}/network/network.onnx",
    log:
        f"{RUN}/logs/export_network.log",
    threads: 1
    resources:
        mem_mb=grows(1500, 10),
        runtime=grows(5, 0.02),
    params:
        settings=settings_for("export_network"),
    run:
        hand_to_worker(params.settings, input, output, threads, log)


rule network:
    input:
        rules.export_network.output,
