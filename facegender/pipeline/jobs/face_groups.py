"""Number the faces, so that those which the network takes for one person's share a number."""

from facegender.files.parquet import read_features, write_table
from facegender.learning.face_groups import face_groups
from facegender.pipeline.found_faces import read_found
from facegender.pipeline.job import Job


def run(job: Job) -> None:
    files = read_found(job.input["faces"], "file")
    groups = face_groups(read_features(job.paths("embeddings"))).tolist() if files else []
    write_table(job.output["table"], {"file": files, "face_group": groups})
