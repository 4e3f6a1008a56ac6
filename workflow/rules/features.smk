# Preprocessing and fixed features: once for each setting, whatever the method, target or fold.


def shard_settings(job):
    return lambda wildcards: job_settings(
        job, **plan.stages[wildcards.key].settings, **shard_of(wildcards)
    )


def images_to_describe(wildcards):
    """A preprocessed shard, or the crops themselves where preprocessing would change nothing."""
    if not (sources := plan.stages[wildcards.key].sources):
        return {"crops": PACKED["crops"]}
    shard = rules.preprocess.output.images.format(key=sources[0].key, part=wildcards.part)
    return {"images": shard}


rule preprocess:
    input:
        **PACKED,
    output:
        images=f"{RUN}/preprocessed/{{key}}/part-{{part}}.npy",
    log:
        f"{RUN}/logs/preprocess/{{key}}-{{part}}.log",
    threads: shard_threads()
    resources:
        mem_mb=grows(500, 0.1),
        runtime=5 + settings.shard_size // 10_000,
    params:
        settings=shard_settings("preprocess"),
    run:
        hand_to_worker(params.settings, input, output, threads, log)


rule fetch_embedding:
    output:
        receipt=f"{RUN}/raw/fetched/{{key}}.txt",
    log:
        f"{RUN}/logs/fetch_embedding/{{key}}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=500,
        runtime=30,
    params:
        settings=lambda wildcards: job_settings(
            "fetch_embedding", model=plan.stages[wildcards.key].settings["options"]["model"]
        ),
    run:
        hand_to_worker(params.settings, input, output, threads, log)


def fetched(wildcards):
    stage = plan.stages[wildcards.key]
    is_remote = stage.step == "embedding" and "files" not in stage.settings
    return rules.fetch_embedding.output.receipt.format(key=stage.key) if is_remote else []


for feature in FEATURES:
    pretrained = step_class(feature).pretrained

    rule:
        name:
            rule_name(feature)
        input:
            unpack(images_to_describe),
            faces=PACKED["faces"],
            fetched=fetched,
        output:
            features=f"{RUN}/features/{feature}-{{key}}/part-{{part}}.parquet",
        log:
            f"{RUN}/logs/{feature}/{{key}}-{{part}}.log",
        threads: shard_threads(is_costly=pretrained)
        resources:
            mem_mb=grows(2500 if pretrained else 1000, 0.2),
            runtime=5 + settings.shard_size // (100 if pretrained else 5000),
        params:
            settings=shard_settings("describe"),
        run:
            hand_to_worker(params.settings, input, output, threads, log)
