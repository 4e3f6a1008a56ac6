"""Finding faces: YuNet, the Haar cascade, or the whole picture for ready crops."""

import cmath
import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any, ClassVar

import cv2
import numpy as np

from facegender.errors import InputError, UnusableImageError
from facegender.faces.align import CROP_SIDE, MEAN_SHAPE, Aligned, Face, align, similarity, warp
from facegender.faces.decode import Photo, Picture
from facegender.faces.opencv import CASCADE, require_contrib
from facegender.numerics.arrays import Array

cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)  # each YuNet load warns in vain

LEAST_FACE = 10  # pixels


class Detector(ABC):
    """Finds the faces of a photo. One instance serves any number of threads."""

    kind: ClassVar[str]
    weights = b""

    def __init__(self) -> None:
        self._per_thread = threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        return make_detector, (self.kind, self.weights)

    def crops(self, source: Picture | Photo, min_face: int | None = None) -> Iterator[Aligned]:
        """Each face with its aligned crop, the main face first. `min_face` is in pixels."""
        photo = source if isinstance(source, Photo) else Photo(source)
        faces = self.find(photo)
        if min_face:
            faces = [f for f in self._with_small(photo, faces, min_face) if f.height >= min_face]
        if not faces:
            raise UnusableImageError(
                "no face found" + f" of {min_face} pixels or more" * bool(min_face)
            )
        for face in sorted(faces, key=lambda face: -_prominence(face, photo)):
            face = self._refine(photo, face)
            yield Aligned(face, align(photo, face), face.pose(photo.size))

    @abstractmethod
    def find(self, photo: Photo) -> list[Face]:
        """The faces in no order, and with their first, rough landmarks."""

    def least_face(self, photo: Photo) -> int:
        """The height in pixels down to which `find` can be relied on."""
        return 0

    def _with_small(self, photo: Photo, faces: list[Face], min_face: int) -> list[Face]:
        """These faces, and any smaller ones down to `min_face` pixels."""
        return faces

    def _refine(self, photo: Photo, face: Face) -> Face:
        return face


class WholePicture(Detector):
    """For ready crops: the picture is the face."""

    kind = "none"

    def find(self, photo: Photo) -> list[Face]:
        width, height = photo.size
        return [Face(complex(width, height) / 2, width, height, 1.0)]


class Haar(Detector):
    """OpenCV's frontal cascade. It gives only a box, so landmarks go where they usually are."""

    kind = "haar"
    SIDE = 320  # of the copy that is searched, at least
    MARGIN = 1 / 8  # of that side: the cascade's window is wider than a face
    LEAST_FACE = 1 / 8
    STEP = 1.1  # between the sizes of face that are tried
    NEIGHBOURS = 4
    WINDOW = 24  # the cascade's own, in pixels

    def find(self, photo: Photo) -> list[Face]:
        return self._search(photo, self.SIDE, self.LEAST_FACE)

    def least_face(self, photo: Photo) -> int:
        return round(max(self.LEAST_FACE * max(photo.size), self.WINDOW))

    def _with_small(self, photo: Photo, faces: list[Face], min_face: int) -> list[Face]:
        if min_face >= self.least_face(photo):
            return faces
        side = max(photo.size) * self.WINDOW / min_face
        return faces + [new for new in self._search(photo, side, 0) if not _overlaps(new, faces)]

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


class YuNet(Detector):
    """YuNet (Wu, Peng and Yu 2023), which sees upright faces of about 10 to 300 pixels."""

    kind = "yunet"
    LEAST_SCORE = 0.7
    SURE_SCORE = 0.895  # a face on its side or upside down scores up to about this
    UPRIGHT = math.radians(3)
    CLEAR_FACE = 16  # pixels in a view
    TILE, OVERLAP = 1024, 96

    def __init__(self, weights: bytes) -> None:
        super().__init__()
        self.weights = weights
        try:
            self._run(np.zeros((32, 32, 3), np.uint8), 1, 0)
        except cv2.error:
            raise InputError("detector: this file is not YuNet's ONNX model") from None

    def find(self, photo: Photo) -> list[Face]:
        side = _search_side(photo)
        faces = self._search(photo, side)
        if side > 300:  # a face that fills a large photo is too large at that size
            faces += [new for new in self._search(photo, 128) if not _overlaps(new, faces)]
        best, turned = _top_score(faces), min(side, 320)
        # Second looks: with a margin, closer, then turned. A turned view must win clearly.
        looks = [
            (80, 0),
            (2 * side, 0),
            *((turned, degrees) for degrees in (45, -45, 90, -90, 180)),
        ]
        for size, degrees in looks:
            if _top_score(faces) < self.SURE_SCORE:
                found = self._search(photo, size, degrees, margin=32)
                score = _top_score(found) - 0.03 * bool(degrees)
                if score > max(best, 0.8 if degrees else 0):
                    faces, best = found, score
        return faces or self._with_small(photo, [], 2 * self.CLEAR_FACE)

    def least_face(self, photo: Photo) -> int:
        return round(self.CLEAR_FACE * max(photo.size) / _search_side(photo))

    def _with_small(self, photo: Photo, faces: list[Face], min_face: int) -> list[Face]:
        """Ever closer looks, each four times the last, in tiles that keep memory small."""
        size, faces = self.least_face(photo), list(faces)
        while size > min_face:
            size = max(size // 4, min_face)
            for new in sorted(
                self._in_tiles(photo, self.CLEAR_FACE / size), key=lambda f: -f.score
            ):
                faces += [new] * (not _overlaps(new, faces))
        return faces

    def _in_tiles(self, photo: Photo, scale: float) -> Iterator[Face]:
        stride = self.TILE - self.OVERLAP
        width, height = (math.ceil(side * scale) for side in photo.size)
        for left, top in product(range(0, width, stride), range(0, height, stride)):
            size = (
                min(self.TILE, 32 * math.ceil(side / 32)) for side in (width - left, height - top)
            )
            corner = -complex(left, top)
            view = warp(photo, scale, corner, (next(size), next(size)), cv2.BORDER_CONSTANT)
            yield from (
                f for f in self._run(view, scale, corner) if f.height * scale < self.OVERLAP
            )

    def _refine(self, photo: Photo, face: Face) -> Face:
        """Landmarks of a tilted, tiny or frame-filling face are poor: look again at its crop."""
        assert face.landmarks is not None
        seen_size = face.height * _search_side(photo) / max(photo.size)
        a, b = similarity(face.landmarks)
        tilt, settled = cmath.phase(a), 32 <= seen_size <= 200 and face.height < 0.8 * photo.size[1]
        middle = (CROP_SIDE - 1) / 2 * (1 + 1j)
        for _ in range(4):
            if settled and abs(tilt) < self.UPRIGHT:
                break
            # YuNet reports well under half of a tilt, so turn further than it says.
            further = cmath.rect(1, min(max(1.5 * tilt, -0.3), 0.3) if abs(tilt) < 0.5 else 0)
            view_a, view_b = a * further, (b - middle) * further + middle
            view = warp(photo, view_a, view_b, (CROP_SIDE, CROP_SIDE), cv2.BORDER_CONSTANT)
            again = [new for new in self._run(view, view_a, view_b) if _overlaps(new, [face])]
            if not again or again[0].landmarks is None or again[0].score < face.score - 0.03:
                break
            face = replace(again[0], width=face.width, height=face.height)
            a, b = similarity(again[0].landmarks)
            tilt, settled = cmath.phase(a / view_a), 0.93 < abs(a / view_a) < 1.07
        return face

    def _search(self, photo: Photo, side: float, degrees: int = 0, margin: int = 0) -> list[Face]:
        """Look at the whole photo, turned by `degrees` and with its long side `side` pixels."""
        width, height = photo.size
        a = cmath.rect(side / max(width, height), math.radians(degrees))
        cos, sin = abs(a.real), abs(a.imag)
        columns, rows = (
            32 * math.ceil((extent + margin) / 32)
            for extent in (cos * width + sin * height, sin * width + cos * height)
        )
        b = (complex(columns - 1, rows - 1) - a * complex(width - 1, height - 1)) / 2
        return self._run(warp(photo, a, b, (columns, rows), cv2.BORDER_CONSTANT), a, b)

    def _run(self, view: Array, a: complex, b: complex) -> list[Face]:
        """The faces in a view z -> a·z + b of a photo, in the photo's coordinates."""
        network = self._network()
        network.setInputSize((view.shape[1], view.shape[0]))
        _, rows = network.detect(cv2.cvtColor(view, cv2.COLOR_RGB2BGR))
        faces = []
        for row in [] if rows is None else rows.astype(np.float64):
            points = row[:14].view(np.complex128)
            centre = complex((points[0] + points[1] / 2 - b) / a)
            width, height = row[2:4] / abs(a)
            faces.append(Face(centre, width, height, row[14], (points[2:] - b) / a))
        return faces

    def _network(self) -> Any:
        if not hasattr(self._per_thread, "network"):
            weights, no_config = np.frombuffer(self.weights, np.uint8), np.empty(0, np.uint8)
            self._per_thread.network = cv2.FaceDetectorYN.create(
                "onnx", weights, no_config, (32, 32), self.LEAST_SCORE
            )
        return self._per_thread.network


def make_detector(kind: str, weights: bytes = b"") -> Detector:
    """The detector of this kind: `yunet` (with its weights), `haar` or `none`."""
    return YuNet(weights) if kind == "yunet" else {"haar": Haar, "none": WholePicture}[kind]()


def _search_side(photo: Photo) -> float:
    return min(max(max(photo.size) / 2, 112), 640)


def _top_score(faces: list[Face]) -> float:
    return max((face.score for face in faces), default=0.0)


def _overlaps(face: Face, others: list[Face]) -> bool:
    return any(abs(face.centre - o.centre) < max(face.width, o.width) / 2 for o in others)


def _prominence(face: Face, photo: Photo) -> float:
    """The main face is large, central and clearly a face."""
    width, height = photo.size
    off_centre = (face.centre.real / width - 0.5) ** 2 + (face.centre.imag / height - 0.5) ** 2
    return math.sqrt(face.width * face.height) * math.exp(-6 * off_centre) * face.score**2
