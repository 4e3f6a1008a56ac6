"""YuNet for models of format 1, run by OpenCV as it was when they were trained.

ONNX Runtime's values differ in their last digits. Each further look at a face enlarges that, until
the crop has moved by a fraction of a pixel and a doubtful face gets another label.
"""

import threading

import cv2
import numpy as np

from facegender.faces.yunet import YuNet
from facegender.faces.yunet_net import LEAST_SCORE
from facegender.numerics.arrays import Array


class YuNetOfFormat1(YuNet):
    def __init__(self, weights: bytes) -> None:
        self.weights, self._per_thread = weights, threading.local()
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)  # or each load warns

    def _detect(self, view: Array) -> Array:
        if not hasattr(self._per_thread, "network"):
            weights, no_config = np.frombuffer(self.weights, np.uint8), np.empty(0, np.uint8)
            self._per_thread.network = cv2.FaceDetectorYN.create(
                "onnx", weights, no_config, (32, 32), LEAST_SCORE
            )
        self._per_thread.network.setInputSize((view.shape[1], view.shape[0]))
        _, rows = self._per_thread.network.detect(cv2.cvtColor(view, cv2.COLOR_RGB2BGR))
        return np.asarray([] if rows is None else rows, np.float64)
