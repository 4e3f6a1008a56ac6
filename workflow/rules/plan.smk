# Check the settings, look at the data, and say what came of the run.

import re
import sys
from dataclasses import asdict
from pathlib import Path

from facegender.errors import InputError, plain
from facegender.pipeline.config import load_config
from facegender.pipeline.host import Host
from facegender.pipeline.layers import gathered, sealed
from facegender.pipeline.plan import Plan, job_settings, network_settings, rule_name
from facegender.pipeline.runner import ERROR_MARK
from facegender.pipeline.workers import hand_to_worker
from facegender.registry import CLASSIFIERS, FEATURES, PROJECTIONS, step_class

CONFIG_FILES = [Path(workflow.basedir, "config.yaml"), Path("config.yaml"), *workflow.configfiles]
try:
    written = gathered(CONFIG_FILES, workflow.config_settings.config_args)
    settings = load_config(written)
    plan = Plan(settings, trust_saved_survey=workflow.remote_exec)
except (InputError, OSError) as error:
    sys.exit(f"{ERROR_MARK}{error}")
workflow.config_settings.config_args = sealed(written)
host = Host(plan, workflow, logger)
for note in plan.notes:
    logger.warning(plain(note))

RUN = settings.run
PARTS = [f"{part:04}" for part in range(plan.parts)]


wildcard_constraints:
    key=r"[\w.+-]*[0-9a-f]{10}",
    part=r"\d+",
    target="|".join(map(re.escape, plan.targets)),
    split="|".join(map(re.escape, plan.splits)),
    method=r"[\w-]+",


def files_of(stage):
    """A stage's output: one file, or one for each shard."""
    pattern = getattr(rules, stage.rule).output[0]
    return expand(pattern, key=stage.key, split=stage.split, part=[None] if stage.split else PARTS)


def files_of_all(steps):
    return [files_of(stage) for stage in plan.method_stages if stage.step in steps]


def for_each_method(pattern):
    return [pattern.format(target=target, method=method) for target, method in plan.methods]


def settings_for(job, **values):
    """Through a function, because Snakemake would read the braces of a string as wildcards."""
    return lambda wildcards: job_settings(job, **values)


def shard_of(wildcards):
    return {"part": int(wildcards.part), "parts": plan.parts}


def shard_threads(is_costly=False):
    return lambda wildcards: plan.shard_threads(workflow.cores, is_costly)


def grows(base, per_thousand_images):
    """A resource for a job that reads the whole data set."""
    return round(base + per_thousand_images * plan.survey.image_count / 1000)


onsuccess:
    wanted, page = {job.rule.name for job in workflow.dag.jobs}, rules.report.output.page
    if "sweep" in wanted:
        host.renew_report(page)
    notes = plan.notes + plan.notes_on(wanted & {"papers", "sweeps"})
    if "papers" in wanted:
        notes.append(f"Tables and curves: {RUN}/reports/papers")
    host.succeeded([rules.metrics.output.summary, *sweep_summaries()], notes, page)


onerror:
    host.failed()
