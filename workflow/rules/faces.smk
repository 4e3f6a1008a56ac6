# Detection and alignment, in shards that take unchanged images over from the last run.

from facegender.raw.listing import fingerprint

PACKED = {"crops": f"{RUN}/faces/crops.npy", "faces": f"{RUN}/faces/faces.parquet"}


rule fetch_detector:
    output:
        weights=f"{RUN}/faces/yunet.onnx",
    log:
        f"{RUN}/logs/fetch_detector.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=300,
        runtime=5,
    params:
        settings=settings_for(
            "fetch_detector",
            detector=settings.detector,
            fingerprint=fingerprint([settings.detector]),
        ),
    run:
        hand_to_worker(params.settings, input, output, threads, log)


WEIGHTS = rules.fetch_detector.output.weights if plan.detector == "yunet" else []


rule align:
    input:
        **dict(rules.index.output.items()),
        weights=WEIGHTS,
    output:
        crops=temp(f"{RUN}/faces/part-{{part}}.npy"),
        faces=temp(f"{RUN}/faces/part-{{part}}.parquet"),
    log:
        f"{RUN}/logs/align/{{part}}.log",
    threads: shard_threads(is_costly=True)
    resources:
        mem_mb=lambda wildcards, threads: grows(500 + 500 * threads, 2),
        runtime=10 + settings.shard_size // 200,
    params:
        settings=lambda wildcards: job_settings(
            "align", detector=plan.detector, **shard_of(wildcards)
        ),
    run:
        hand_to_worker(params.settings, input, output, threads, log)


rule pack:
    input:
        crops=expand(rules.align.output.crops, part=PARTS),
        faces=expand(rules.align.output.faces, part=PARTS),
    output:
        **PACKED,
    log:
        f"{RUN}/logs/pack.log",
    threads: 1
    resources:
        mem_mb=grows(300, 2),
        runtime=grows(5, 0.02),
    params:
        settings=settings_for("pack"),
    run:
        hand_to_worker(params.settings, input, output, threads, log)


rule copies:
    input:
        **PACKED,
    output:
        copies=f"{RUN}/faces/copies.parquet",
    log:
        f"{RUN}/logs/copies.log",
    threads: plan.threads(is_costly=True)
    resources:
        mem_mb=grows(400, 10),
        runtime=grows(5, 0.2),
    params:
        settings=settings_for("copies"),
    run:
        hand_to_worker(params.settings, input, output, threads, log)


rule pretrained_on:
    input:
        faces=PACKED["faces"],
    output:
        table=f"{RUN}/faces/pretrained_on.parquet",
    log:
        f"{RUN}/logs/pretrained_on.log",
    threads: plan.threads()
    resources:
        mem_mb=grows(600, 10),
        runtime=grows(5, 0.02),
    params:
        settings=settings_for("pretrained_on", **network_settings(settings.network)),
    run:
        hand_to_worker(params.settings, input, output, threads, log)
