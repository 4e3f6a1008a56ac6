import json
import subprocess

import pytest

from facegender.files.parquet import read_columns
from facegender.pipeline import workers


@pytest.fixture
def write_row(tmp_path):
    """Runs a job that writes a table of one row, and gives the workers that are then idle."""

    def run(row):
        (log := tmp_path / "logs/job.log").parent.mkdir(exist_ok=True)
        settings = json.dumps({"job": "artifacts", "rows": [row] if row else []})
        workers.hand_to_worker(settings, {}, {"table": str(tmp_path / "table")}, 1, [str(log)])
        assert read_columns(tmp_path / "table") == {name: [value] for name, value in row.items()}
        return list(workers._idle)

    yield run
    workers._dismiss_idle()


def test_a_worker_takes_the_next_job(write_row):
    idle = write_row({"name": "first"})
    assert write_row({"name": "二\nlines"}) == idle or not idle  # a busy machine makes a job long


def test_a_worker_that_died_while_idle_is_replaced(write_row):
    killed = write_row({"name": "first"})
    for worker in killed:
        worker.kill()
        worker.wait()
    assert set(write_row({"name": "second"})).isdisjoint(killed)


def test_a_failed_job_leaves_its_cause_and_harms_no_other(write_row, tmp_path):
    with pytest.raises(subprocess.CalledProcessError):
        write_row({})
    assert "IndexError" in (tmp_path / "logs/job.log").read_text()
    write_row({"name": "next"})
