"""ONNX Runtime, on one thread and with nothing reported to anyone."""

import os
from typing import Any

import numpy as np

from facegender.numerics.arrays import Array


def session(weights: bytes) -> Any:
    """One serves any number of threads."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # images are spread over threads instead, as everywhere
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])


def as_input(image: Array) -> Array:
    """(h, w, 3) -> (1, 3, h, w) float32."""
    return image.transpose(2, 0, 1)[None].astype(np.float32, order="C")
