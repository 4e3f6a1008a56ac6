# raw → faces → preprocessed → features → models → predictions → reports; see config.yaml.


include: "workflow/rules/plan.smk"
include: "workflow/rules/raw.smk"
include: "workflow/rules/faces.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/splits.smk"
include: "workflow/rules/models.smk"
include: "workflow/rules/reports.smk"
include: "workflow/rules/sweeps.smk"
include: "workflow/rules/network.smk"
include: "workflow/rules/upkeep.smk"


rule all:
    default_target: True
    input:
        rules.artifacts.output,
        rules.report.output,
        rules.gallery.output,
        sweep_outputs("sweeps"),


rule raw:
    input:
        rules.manifest.output,


rule faces:
    input:
        rules.pack.output,
        rules.copies.output,


rule preprocessed:
    input:
        rules.artifacts.output,
        files_of_all(["preprocess"]),


rule features:
    input:
        rules.artifacts.output,
        files_of_all(FEATURES),


rule splits:
    input:
        expand(rules.split.output, split=plan.targets),


rule models:
    input:
        rules.artifacts.output,
        for_each_method(rules.export.output.model),


rule predictions:
    input:
        rules.artifacts.output,
        for_each_method(rules.predict.output.predictions),


rule reports:
    input:
        rules.artifacts.output,
        rules.report.output,
        rules.gallery.output,


rule sweeps:
    input:
        sweep_outputs("sweeps"),


rule papers:
    input:
        sweep_outputs("papers"),
        rules.lighting.output,
