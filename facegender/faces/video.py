"""Frames of a video file, one at a time."""

import math
import os
import re
from collections.abc import Iterator

import cv2

from facegender.errors import UnusableImageError
from facegender.numerics.arrays import Array

VIDEO = re.compile(r"\.(mp4|m4v|mov|avi|mkv|webm|mpe?g|wmv|flv|3gp|m2?ts|ogv)$", re.IGNORECASE)


def frames(path: str | os.PathLike[str], every: float) -> Iterator[tuple[float, Array]]:
    """The time and the upright RGB pixels of the first frame in each `every` seconds."""
    if not os.path.isfile(path):
        raise UnusableImageError("missing: no such file")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # quiet: its row says what is wrong
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
    video = cv2.VideoCapture(os.path.abspath(path), cv2.CAP_FFMPEG)
    video.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
    rate, stated = video.get(cv2.CAP_PROP_FPS), video.get(cv2.CAP_PROP_FRAME_COUNT)
    time, last_slot = None, -1
    try:
        while video.grab():
            time = video.get(cv2.CAP_PROP_POS_MSEC) / 1000
            if (slot := math.floor(time / every + 1e-6)) > last_slot:
                is_decoded, pixels = video.retrieve()
                if is_decoded:
                    last_slot = slot
                    yield round(time, 3), cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)
    finally:
        video.release()
    if time is None:
        raise UnusableImageError("unreadable: not a video in a known format")
    if rate > 0 and time < 0.9 * stated / rate - 1:
        raise UnusableImageError(f"unreadable: the video breaks off after {time:.1f} seconds")
