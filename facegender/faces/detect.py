"""Finding faces: YuNet, the Haar cascade, or the whole picture for ready crops."""

from facegender.faces.detector import Detector, WholePicture
from facegender.faces.haar import Haar
from facegender.faces.yunet import YuNet


def make_detector(kind: str, weights: bytes = b"") -> Detector:
    """The detector of this kind: `yunet` (with its weights), `haar` or `none`."""
    return YuNet(weights) if kind == "yunet" else {"haar": Haar, "none": WholePicture}[kind]()
