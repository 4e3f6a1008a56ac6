"""The processes that run jobs. Each takes one job after another, and so imports a library once.

On little data, imports would otherwise take longer than the work.
"""

import atexit
import io
import json
import os
import subprocess
import sys
import time
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

from facegender.pipeline.runner import run_job

LONG_JOB_SECONDS = 5

_idle: deque["subprocess.Popen[bytes]"] = deque()


def hand_to_worker(
    settings: str,
    inputs: Mapping[str, Any],
    outputs: Mapping[str, Any],
    threads: int,
    log: Sequence[str],
) -> None:
    """Wait until the job is done. One that fails ends its worker, and leaves the cause in `log`."""
    Path(log[0]).unlink(missing_ok=True)
    request = [settings, dict(inputs.items()), dict(outputs.items()), threads, log[0]]
    worker = _worker()
    assert worker.stdin and worker.stdout
    worker.stdin.write(json.dumps(request).encode() + b"\n")
    worker.stdin.flush()
    if not (reply := worker.stdout.readline()):
        worker.communicate()
        raise subprocess.CalledProcessError(worker.returncode, worker.args)
    printed, is_spent = json.loads(reply)
    print(printed, end="")
    if is_spent:
        _dismiss(worker)
    else:
        _idle.append(worker)


def _worker() -> "subprocess.Popen[bytes]":
    with suppress(IndexError):
        while (worker := _idle.pop()).poll() is not None:
            _dismiss(worker)
        return worker
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},  # the very code of the host
    )


def _dismiss(worker: "subprocess.Popen[bytes]") -> None:
    worker.kill()  # its files are whole, and Python takes long to tidy up
    worker.communicate()


@atexit.register
def _dismiss_idle() -> None:
    while _idle:
        _dismiss(_idle.pop())


def _serve() -> None:
    """A line in for each job, and a line out when it is done, until the host is gone."""
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # nothing that a library prints may pass for a reply
    for request in sys.stdin:
        start = time.monotonic()
        with redirect_stdout(io.StringIO()) as printed:
            run_job(*json.loads(request))
        # A long job may leave much memory behind, and PyTorch keeps its threads and its device.
        is_spent = time.monotonic() > start + LONG_JOB_SECONDS or "torch" in sys.modules
        print(json.dumps([printed.getvalue(), is_spent]), file=replies, flush=True)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):
        _serve()
