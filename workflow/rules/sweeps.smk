# Tables and curves over many settings. Each point is an ordinary classifier stage.


def points_of(wildcards):
    return plan.sweeps[wildcards.section, wildcards.sweep]


def sweep_outputs(section):
    names = [name for within, name in plan.sweeps if within == section]
    return expand(rules.sweep.output.table, section=section, sweep=names)


def sweep_summaries():
    """Only those of a user's own sweeps are printed: the papers' have hundreds of rows."""
    names = [name for section, name in plan.sweeps if section == "sweeps"]
    return expand(rules.sweep.output.summary, section="sweeps", sweep=names)


rule sweep:
    input:
        classifiers=lambda wildcards: [files_of(stage)[0] for _, stage in points_of(wildcards)],
        splits=lambda wildcards: expand(
            rules.split.output, split=[stage.split for _, stage in points_of(wildcards)]
        ),
    output:
        table=f"{RUN}/reports/{{section}}/{{sweep}}.parquet",
        summary=f"{RUN}/reports/{{section}}/{{sweep}}.txt",
        csv=f"{RUN}/reports/{{section}}/{{sweep}}.csv",
        tex=f"{RUN}/reports/{{section}}/{{sweep}}.tex",
        svg=report(f"{RUN}/reports/{{section}}/{{sweep}}.svg", category="{section}"),
        pdf=f"{RUN}/reports/{{section}}/{{sweep}}.pdf",
    log:
        f"{RUN}/logs/{{section}}/{{sweep}}.log",
    wildcard_constraints:
        section="sweeps|papers",
        sweep=r"[\w-]+",
    threads: 1
    resources:
        mem_mb=grows(600, 3),
        runtime=grows(10, 0.1),
    params:
        settings=lambda wildcards: job_settings(
            "sweep",
            name=wildcards.sweep,
            points=[values for values, _ in points_of(wildcards)],
            notes=plan.sweep_notes[wildcards.section, wildcards.sweep],
        ),
    run:
        hand_to_worker(params.settings, input, output, threads, log)


rule lighting:
    input:
        **PACKED,
        manifest=rules.manifest.output.manifest,
    output:
        figures=directory(f"{RUN}/reports/papers/pictures"),
    log:
        f"{RUN}/logs/lighting.log",
    threads: 1
    resources:
        mem_mb=grows(600, 3),
        runtime=5,
    params:
        settings=settings_for("lighting"),
    run:
        hand_to_worker(params.settings, input, output, threads, log)
