# Metrics, figures, the report, and the gallery that keeps photos out of it.

EVIDENCE = {
    **IMAGE_TABLES,
    "splits": expand(rules.split.output, split=plan.targets),
    "predictions": for_each_method(rules.predict.output.predictions),
    "models": for_each_method(rules.export.output.model),
}
STUDY = {
    "name": settings.name,
    "methods": list(plan.methods),
    "notes": plan.survey.notes + plan.notes,
}


rule metrics:
    input:
        **EVIDENCE,
    output:
        metrics=f"{RUN}/reports/metrics.parquet",
        csv=f"{RUN}/reports/metrics.csv",
        tex=f"{RUN}/reports/metrics.tex",
        suspects=f"{RUN}/reports/suspect_labels.csv",
        skipped=report(f"{RUN}/reports/skipped.csv", category="Data"),
        summary=report(f"{RUN}/reports/summary.txt", category="Results"),
        tables=directory(f"{RUN}/reports/tables"),
    log:
        f"{RUN}/logs/metrics.log",
    threads: 1
    resources:
        mem_mb=grows(500, 8),
        runtime=grows(5, 0.05),
    params:
        settings=settings_for("metrics", **STUDY),
    run:
        hand_to_worker(params.settings, input, output, threads, log)


rule figures:
    input:
        metrics=rules.metrics.output.metrics,
        tables=rules.metrics.output.tables,
    output:
        figures=report(
            directory(f"{RUN}/reports/figures/{{target}}/results"),
            patterns=["{name}.svg"],
            category="Figures",
            subcategory="{target}",
        ),
    log:
        f"{RUN}/logs/figures/{{target}}.log",
    threads: 1
    resources:
        mem_mb=600,
        runtime=5,
    params:
        settings=lambda wildcards: job_settings("figures", target=wildcards.target),
    run:
        hand_to_worker(params.settings, input, output, threads, log)


rule learned:
    input:
        crops=PACKED["crops"],
        splits=rules.predict.input.splits,
        models=expand(rules.export.output.model, method=settings.methods, allow_missing=True),
    output:
        figures=directory(f"{RUN}/reports/figures/{{target}}/learned"),
    log:
        f"{RUN}/logs/learned/{{target}}.log",
    threads: 1
    resources:
        mem_mb=grows(1800, 2),
        runtime=5,
    params:
        settings=lambda wildcards: job_settings("learned", target=wildcards.target),
    run:
        hand_to_worker(params.settings, input, output, threads, log)


rule report:
    input:
        metrics=rules.metrics.output.metrics,
        tables=rules.metrics.output.tables,
        results=expand(rules.figures.output, target=plan.targets),
        learned=expand(rules.learned.output, target=plan.targets),
    output:
        page=report(f"{RUN}/reports/report.html", category="Results"),
    log:
        f"{RUN}/logs/report.log",
    threads: 1
    resources:
        mem_mb=500,
        runtime=5,
    params:
        settings=settings_for("report", name=settings.name, provenance=plan.provenance()),
    run:
        hand_to_worker(params.settings, input, output, threads, log)


rule gallery:
    input:
        **PACKED,
        predictions=EVIDENCE["predictions"],
        learned=rules.report.input.learned,
    output:
        page=f"{RUN}/reports/gallery.html",
    log:
        f"{RUN}/logs/gallery.log",
    threads: 1
    resources:
        mem_mb=grows(500, 3),
        runtime=5,
    params:
        settings=settings_for("gallery", name=settings.name, methods=list(plan.methods)),
    run:
        hand_to_worker(params.settings, input, output, threads, log)
