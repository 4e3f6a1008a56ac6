# Which file is whose, and removing those that are nobody's.


def place_of(stage):
    """From the run's folder: a stage's file, or its folder of shards."""
    path = Path(files_of(stage)[0]).relative_to(RUN)
    return (path if stage.split else path.parent).as_posix()


rule artifacts:
    output:
        table=f"{RUN}/artifacts.parquet",
    log:
        f"{RUN}/logs/artifacts.log",
    threads: 1
    resources:
        mem_mb=300,
        runtime=5,
    params:
        settings=lambda wildcards: job_settings("artifacts", rows=plan.artifacts(place_of)),
    run:
        hand_to_worker(params.settings, input, output, threads, log)


rule clean:
    log:
        f"{RUN}/logs/clean.log",
    localrule: True
    params:
        settings=lambda wildcards: job_settings(
            "clean",
            used=[
                *map(place_of, plan.stages.values()),
                *map("splits/{}.parquet".format, plan.splits),
            ],
        ),
    run:
        hand_to_worker(params.settings, input, output, threads, log)
