"""Searching a photo with YuNet: at which sizes and angles, and how often."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import cv2
import numpy as np

from facegender.faces.align import CROP_MIDDLE, CROP_SIDE, Face, similarity, warp
from facegender.faces.decode import Photo
from facegender.faces.detector import Detector, overlaps
from facegender.faces.yunet_net import YuNetNet
from facegender.numerics.arrays import Array


class YuNet(Detector):
    """YuNet (Wu, Peng and Yu 2023), which sees upright faces of about 10 to 300 pixels."""

    kind = "yunet"
    SURE_SCORE = 0.895  # a face on its side or upside down scores up to about this
    CLEAR_SCORE = 0.915  # and never this
    UPRIGHT = math.radians(3)
    CLEAR_FACE = 16  # pixels in a view
    TILE, OVERLAP = 1024, 128

    def __init__(self, weights: bytes) -> None:
        self.weights = weights
        self._network = YuNetNet(weights)

    def find(self, photo: Photo) -> list[Face]:
        faces = self._at_usual_sizes(photo)
        if all(face.height < 2 * self.least_face(photo) for face in faces):  # it may be a crowd
            return self._with_small(photo, faces, 2 * self.CLEAR_FACE)
        return faces

    def _at_usual_sizes(self, photo: Photo) -> list[Face]:
        side = _search_side(photo)
        faces = self._search(photo, side)
        if side > 300:  # a face that fills a large photo is too large at that size
            faces += [new for new in self._search(photo, 128) if not overlaps(new, faces)]
        if _top_score(faces) >= self.SURE_SCORE:
            return faces
        for size in (80, 2 * side):  # second looks: with a margin, then closer
            if _top_score(faces) < self.SURE_SCORE:
                faces = max(faces, self._search(photo, size, margin=32), key=_top_score)
        fills_frame = any(face.height > 0.7 * min(photo.size) for face in faces)
        if _top_score(faces) < self.SURE_SCORE or not fills_frame:  # else it only lacked a margin
            faces = self._or_turned(photo, faces, min(side, 320))
        return faces

    def _or_turned(self, photo: Photo, upright: list[Face], side: float) -> list[Face]:
        """A turned view must win clearly."""
        views = (self._search(photo, side, degrees, 32) for degrees in (45, -45, 90, -90, 180))
        turned, least = max(views, key=_top_score), _top_score(upright)
        least = min(max(least, 0.8) + 0.03, max(least, self.CLEAR_SCORE))
        return turned if _top_score(turned) > least else upright

    def least_face(self, photo: Photo) -> int:
        return round(self.CLEAR_FACE * max(photo.size) / _search_side(photo))

    def _with_small(self, photo: Photo, faces: list[Face], min_face: int) -> list[Face]:
        """Ever closer looks, each four times the last, in tiles that keep memory small."""
        size, faces = self.least_face(photo), list(faces)
        while size > min_face:
            size = max(size // 4, min_face)
            for new in sorted(
                self._in_tiles(photo, 1.5 * self.CLEAR_FACE / size), key=lambda f: -f.score
            ):
                if not overlaps(new, faces):
                    faces.append(new)
        return faces

    def _in_tiles(self, photo: Photo, scale: float) -> Iterator[Face]:
        stride = self.TILE - self.OVERLAP
        width, height = (math.ceil(side * scale) for side in photo.size)
        for left, top in product(range(0, width, stride), range(0, height, stride)):
            columns, rows = (
                min(self.TILE, 32 * math.ceil(side / 32)) for side in (width - left, height - top)
            )
            corner = -complex(left, top)
            view = warp(photo, scale, corner, (columns, rows), cv2.BORDER_CONSTANT)
            yield from (
                f for f in self._run(view, scale, corner) if f.height * scale < self.OVERLAP
            )

    def _refine(self, photo: Photo, face: Face) -> Face:
        """Landmarks of a tilted, tiny or frame-filling face are poor: look again at its crop."""
        assert face.landmarks is not None
        seen_size = face.height * _search_side(photo) / max(photo.size)
        a, b = similarity(face.landmarks)
        tilt, settled = cmath.phase(a), 32 <= seen_size <= 200 and face.height < 0.8 * photo.size[1]
        for _ in range(4):
            if settled and abs(tilt) < self.UPRIGHT:
                break
            # YuNet reports well under half of a tilt, so turn further than it says.
            further = cmath.rect(1, min(max(1.5 * tilt, -0.3), 0.3) if abs(tilt) < 0.5 else 0)
            view_a, view_b = a * further, (b - CROP_MIDDLE) * further + CROP_MIDDLE
            view = warp(photo, view_a, view_b, (CROP_SIDE, CROP_SIDE), cv2.BORDER_CONSTANT)
            again = [new for new in self._run(view, view_a, view_b) if overlaps(new, [face])]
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
        faces = []
        for row in self._detect(view):
            points = row[:14].view(np.complex128)
            centre = complex((points[0] + points[1] / 2 - b) / a)
            width, height = row[2:4] / abs(a)
            faces.append(Face(centre, width, height, row[14], (points[2:] - b) / a))
        return faces

    def _detect(self, view: Array) -> Array:
        return self._network.detect(view)


def _search_side(photo: Photo) -> float:
    return min(max(max(photo.size) / 2, 112), 640)


def _top_score(faces: list[Face]) -> float:
    return max((face.score for face in faces), default=0.0)
