"""The parts of OpenCV 5 that only its contrib build has."""

from pathlib import Path

import cv2

from facegender.errors import InputError

CASCADE = Path(cv2.__file__).parent / "data" / "haarcascade_frontalface_default.xml"


def require_contrib() -> None:
    """All of OpenCV's packages install as `cv2`, so the last one replaces the others."""
    if not (
        hasattr(cv2, "HOGDescriptor") and hasattr(cv2, "CascadeClassifier") and CASCADE.exists()
    ):
        raise InputError(
            f"this OpenCV ({cv2.__version__}) has no HOG or Haar cascade, most likely because "
            "opencv-python replaced the contrib build. Run: pip uninstall -y opencv-python "
            "opencv-python-headless && pip install --force-reinstall --no-deps "
            "opencv-contrib-python-headless"
        )
