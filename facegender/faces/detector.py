"""What all detectors share, and the one for ready crops."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar

from facegender.errors import UnusableImageError
from facegender.faces.align import Aligned, Face, align
from facegender.faces.decode import Photo, Picture

LEAST_FACE = 10  # pixels


class Detector(ABC):
    """Finds the faces of a photo. One instance serves any number of threads."""

    kind: ClassVar[str]
    weights = b""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.weights,) if self.weights else ()

    def crops(self, source: Picture | Photo, min_face: int | None = None) -> Iterator[Aligned]:
        """Each face with its aligned crop, the main face first. `min_face` is in pixels."""
        photo = source if isinstance(source, Photo) else Photo(source)
        faces = self.find(photo)
        if min_face:
            faces = [f for f in self._with_small(photo, faces, min_face) if f.height >= min_face]
        if not faces:
            sought = f" of {min_face} pixels or more" if min_face else ""
            raise UnusableImageError(f"no face found{sought}")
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


def overlaps(face: Face, others: list[Face]) -> bool:
    return any(abs(face.centre - o.centre) < max(face.width, o.width) / 2 for o in others)


def _prominence(face: Face, photo: Photo) -> float:
    """The main face is large, central and clearly a face."""
    width, height = photo.size
    off_centre = (face.centre.real / width - 0.5) ** 2 + (face.centre.imag / height - 0.5) ** 2
    return math.sqrt(face.width * face.height) * math.exp(-6 * off_centre) * face.score**2
