# Learned stages, a rule each, and what is made of a method's last one.


def branches_of(wildcards):
    stage = plan.stages[wildcards.key]
    branches = {f"branch{number}": files_of(source) for number, source in enumerate(stage.sources)}
    if "unseen_by" in stage.settings:
        return branches | {"pretrained_on": rules.pretrained_on.output.table}
    return branches


def stage_settings(job):
    return lambda wildcards: job_settings(job, **plan.stages[wildcards.key].settings)


def method_of(wildcards):
    return plan.methods[wildcards.target, wildcards.method]


for step in PROJECTIONS | CLASSIFIERS:

    rule:
        name:
            step
        input:
            unpack(branches_of),
            splits=rules.split.output.splits,
        output:
            model=f"{RUN}/models/stages/{{split}}/{step}-{{key}}.npz",
        log:
            f"{RUN}/logs/{step}/{{split}}-{{key}}.log",
        threads: plan.threads()
        resources:
            mem_mb=max(min(grows(700, 250), 4000), grows(2000, 15)),
            runtime=grows(10, 0.5),
        params:
            settings=stage_settings("project" if step in PROJECTIONS else "classify"),
        run:
            hand_to_worker(params.settings, input, output, threads, log)


rule predict:
    input:
        classifier=lambda wildcards: files_of(method_of(wildcards).classifier)[0],
        splits=f"{RUN}/splits/{{target}}.parquet",
    output:
        predictions=f"{RUN}/predictions/{{target}}/{{method}}.parquet",
    log:
        f"{RUN}/logs/predict/{{target}}-{{method}}.log",
    threads: 1
    resources:
        mem_mb=grows(300, 3),
        runtime=grows(5, 0.01),
    params:
        settings=settings_for("predict"),
    run:
        hand_to_worker(params.settings, input, output, threads, log)


rule export:
    input:
        **IMAGE_TABLES,
        crops=PACKED["crops"],
        stages=lambda wildcards: [files_of(s)[0] for s in method_of(wildcards).learned.values()],
        splits=rules.predict.input.splits,
        weights=WEIGHTS,
    output:
        model=directory(f"{RUN}/models/{{target}}/{{method}}"),
    log:
        f"{RUN}/logs/export/{{target}}-{{method}}.log",
    threads: 1
    resources:
        mem_mb=grows(1500, 3),
        runtime=grows(5, 0.01),
    params:
        settings=lambda wildcards: job_settings(
            "export", **plan.model_settings(wildcards.target, wildcards.method)
        ),
    run:
        hand_to_worker(params.settings, input, output, threads, log)
