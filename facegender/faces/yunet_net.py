"""YuNet's network (Wu, Peng and Yu 2023), from one view to its faces.

It gives what `cv2.FaceDetectorYN` gives, in under half the time.
"""

from functools import lru_cache

import cv2
import numpy as np

from facegender.errors import InputError
from facegender.numerics.arrays import Array
from facegender.numerics.runtime import as_input, session

STRIDES = (8, 16, 32)
OUTPUTS = [f"{name}_{stride}" for name in ("cls", "obj", "bbox", "kps") for stride in STRIDES]
LEAST_SCORE, MOST_OVERLAP = 0.7, 0.3
# The network takes any size, but its file declares 640 x 640. In ONNX's encoding, these are those
# two dimensions, and two free ones of the same length.
FIXED_SIZE, FREE_SIZE = 2 * b"\n\x03\x08\x80\x05", b"\n\x03\x12\x01h\n\x03\x12\x01w"


class YuNetNet:
    def __init__(self, weights: bytes) -> None:
        try:
            self._session = session(weights.replace(FIXED_SIZE, FREE_SIZE))
            self.detect(np.zeros((32, 32, 3), np.uint8))
        except Exception:  # ONNX Runtime's errors share no base class
            raise InputError("detector: this file is not YuNet's ONNX model") from None

    def detect(self, view: Array) -> Array:
        """RGB, with sides that 32 divides -> a row for each face, the surest first.

        A row has the box's left, top, width and height, five landmarks as x and y, and the score.
        """
        outputs = self._session.run(OUTPUTS, {"input": as_input(view[..., ::-1])})
        is_face, is_object, boxes, marks = (np.hstack(outputs[n : n + 3])[0] for n in (0, 3, 6, 9))
        scores = np.sqrt(np.maximum(is_face * is_object, 0))[:, 0]
        found = np.flatnonzero(scores >= LEAST_SCORE)
        cells, strides = (values[found] for values in _cells(*view.shape[:2]))
        sizes = np.exp(boxes[found, 2:]) * strides
        corners = (cells[:, :2] + boxes[found, :2]) * strides - sizes / 2
        rows = np.hstack([corners, sizes, (cells + marks[found]) * strides, scores[found, None]])
        kept = cv2.dnn.NMSBoxes(
            rows[:, :4].astype(int).tolist(), rows[:, 14].tolist(), 0, MOST_OVERLAP
        )
        return np.asarray(rows[list(kept)], np.float64)


@lru_cache(32)
def _cells(height: int, width: int) -> tuple[Array, Array]:
    """For each output: its column and row, once for each landmark, and its stride."""
    grids = [np.indices((height // s, width // s))[::-1].reshape(2, -1).T for s in STRIDES]
    strides = np.repeat(STRIDES, [len(grid) for grid in grids])
    return np.tile(np.vstack(grids), 5).astype(np.float32), strides[:, None].astype(np.float32)
