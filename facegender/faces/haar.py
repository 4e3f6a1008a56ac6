"""The detector that needs no download."""

import threading

import cv2
import numpy as np

from facegender.faces.align import MEAN_SHAPE, Face
from facegender.faces.decode import Photo
from facegender.faces.detector import Detector, overlaps
from facegender.faces.opencv import CASCADE, require_contrib


class Haar(Detector):
    """OpenCV's frontal cascade. It gives only a box, so landmarks go where they usually are."""

    kind = "haar"
    SIDE = 320  # of the copy that is searched, at least
    MARGIN = 1 / 8  # of that side: the cascade's window is wider than a face
    LEAST_FACE = 1 / 8
    STEP = 1.1  # between the sizes of face that are tried
    NEIGHBOURS = 4
    WINDOW = 24  # the cascade's own, in pixels

    def __init__(self) -> None:
        self._per_thread = threading.local()

    def find(self, photo: Photo) -> list[Face]:
        return self._search(photo, self.SIDE, self.LEAST_FACE)

    def least_face(self, photo: Photo) -> int:
        return round(max(self.LEAST_FACE * max(photo.size), self.WINDOW))

    def _with_small(self, photo: Photo, faces: list[Face], min_face: int) -> list[Face]:
        if min_face >= self.least_face(photo):
            return faces
        side = max(photo.size) * self.WINDOW / min_face
        return faces + [new for new in self._search(photo, side, 0) if not overlaps(new, faces)]

    def _search(self, photo: Photo, side: float, least_share: float) -> list[Face]:
        if not hasattr(self._per_thread, "cascade"):
            require_contrib()
            self._per_thread.cascade = cv2.CascadeClassifier(str(CASCADE))
        pixels, factor = photo.shrunk(max(photo.size) / side)
        margin, least = (int(share * max(pixels.shape)) for share in (self.MARGIN, least_share))
        grey = np.pad(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), margin, mode="edge")
        faces = []
        for x, y, size, _ in self._per_thread.cascade.detectMultiScale(
            grey, self.STEP, self.NEIGHBOURS, minSize=(least, least)
        ):
            centre = complex(x + size / 2 - margin, y + size / 2 - margin) * factor
            width = float(size * factor)
            faces.append(
                Face(centre, width, width, 1.0, centre + width * (0.39 * MEAN_SHAPE - 0.11j))
            )
        return faces
