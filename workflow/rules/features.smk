# Preprocessing and fixed features: once for each setting, whatever the method, target or fold.


def shard_settings(job):
    return lambda wildcards: job_settings(
        job, **plan.stages[wildcards.key].settings, **shard_of(wildcards)
    )


def images_to_describe(wildcards):
    """A preprocessed shard, or the crops themselves where preprocessing would change nothing."""
    for source in plan.stages[wildcards.key].sources:
        return {
            "images": rules.preprocess.output.images.format(key=source.key, part=wildcards.part)
        }
    return {"crops": PACKED["crops"]}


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
    script:
        JOB


for feature in FEATURES:
    pretrained = step_class(feature).pretrained

    rule:
        name:
            rule_name(feature)
        input:
            unpack(images_to_describe),
            faces=PACKED["faces"],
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
        script:
            JOB
