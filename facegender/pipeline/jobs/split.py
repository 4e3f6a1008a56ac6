"""Give each labelled face its role in each fold."""

from facegender.errors import InputError
from facegender.learning.protocol import Protocol
from facegender.pipeline.job import Job
from facegender.pipeline.splits_file import usable_samples, write_splits

ALL_MARKED_TEST = (
    "The labels mark every image as a test image, so their split was set aside: the images are "
    "cross-validated, and the stored model is trained on all of them."
)


def run(job: Job) -> None:
    protocol = Protocol.from_json(job.settings["protocol"])
    samples, target = usable_samples(job, protocol.target), protocol.target.name
    try:
        cohort = protocol.cohort(samples)
        splits = protocol.splits(cohort)
    except InputError as error:
        raise InputError(
            f"cannot train {target} on the usable faces, with the copies of a photo and the frames "
            f"of a burst counted as one image: {error}"
        ) from None
    are_all_tests = all(samples[row].split == "test" for row in cohort.rows)
    write_splits(
        job.output["splits"],
        samples,
        cohort,
        splits,
        target=target,
        protocol=protocol.describe(cohort, len(splits)),
        caveats=[ALL_MARKED_TEST] * are_all_tests,
    )
