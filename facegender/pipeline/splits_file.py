"""From the manifest and the faces to a splits file."""

from collections.abc import Sequence

import numpy as np

from facegender.files.parquet import read_columns, write_table
from facegender.learning.cohort import Cohort
from facegender.learning.folds import Split
from facegender.learning.samples import Sample, samples_of
from facegender.learning.target import Target
from facegender.pipeline.found_faces import read_manifest
from facegender.pipeline.job import Job
from facegender.raw.losses import refuse_large_loss


def usable_samples(job: Job, target: Target) -> list[Sample]:
    """In the order of the crops, so that a sample's position is its row in every later stage."""
    manifest = read_manifest(job.input["manifest"], job.input["faces"])
    refuse_large_loss(manifest, [target.column], job.settings["max_skipped"])
    copies = read_columns(job.input["copies"])
    samples = samples_of(manifest, target, zip(copies["file"], copies["photo"], strict=True))
    if not job.input.get("face_groups"):
        return samples
    groups = read_columns(job.input["face_groups"], "face_group")["face_group"]
    return [s._replace(face_group=group) for s, group in zip(samples, groups, strict=True)]


def write_splits(
    path: str, samples: Sequence[Sample], cohort: Cohort, splits: list[Split], **notes: object
) -> None:
    """A row for each member in each split. `notes` has the `target`, `protocol` and `caveats`."""
    sides = [side for split in splits for side in (split.train, split.test)]
    members, sizes = np.concatenate(sides), [len(side) for side in sides]
    listed = [samples[row] for row in cohort.rows[members].tolist()]
    columns = {
        **{name: [getattr(s, name) for s in listed] for name in ("file", "subject", "label")},
        "fold": np.repeat(np.arange(len(sides)) // 2, sizes),
        "role": np.repeat(["train", "test"] * len(splits), sizes),
        "row": cohort.rows[members],
        "y": cohort.y[members],
        "person": cohort.people[members],
        "group": cohort.groups[members],
    }
    about = {"classes": cohort.classes, "unit": cohort.unit, "left_out": cohort.left_out}
    write_table(path, columns, given=cohort.is_test is not None, **about, **notes)
