from pathlib import Path

import cv2
import numpy as np
import pytest
from support import next_frame, portrait, recoded

from facegender.faces.align import crop_digest
from facegender.faces.copies import copy_sets
from facegender.faces.decode import Photo
from facegender.faces.detect import make_detector
from facegender.faces.look import as_rows, look_of, mirrored
from facegender.faces.overlay import Layer
from facegender.faces.seen import SeenPhotos

CHANGES = {
    "encoding": recoded,
    "size": lambda x: cv2.resize(x, None, fx=0.75, fy=0.75, interpolation=cv2.INTER_AREA),
    "crop": lambda x: x[len(x) // 20 :, : -len(x) // 20],
    "brightness": lambda x: (x * 0.7).astype(np.uint8),
    "colour": lambda x: (x * [1, 0.9, 0.7]).astype(np.uint8),
    "mirror": lambda x: x[:, ::-1],
    "burst": lambda x: next_frame(x, 0),
}
READY = make_detector("none")


def described(images, detector=READY):
    photos = [Photo(np.ascontiguousarray(image)) for image in images]
    faces = [next(detector.crops(photo)) for photo in photos]
    return faces, as_rows([look_of(p, face.crop) for p, face in zip(photos, faces, strict=True)])


def sets_of(images, detector=READY):
    faces, looks = described(images, detector)
    digests = [crop_digest(face.crop) for face in faces]
    return copy_sets(
        looks, digests, lambda rows: [Layer.of(*faces[row][1:]) for row in rows]
    ).tolist()


def cartoons(people, shots):
    return [np.dstack([portrait(p, shot)] * 3) for p in range(people) for shot in range(shots)]


def test_a_look_mirrors_as_its_photo_does():
    _, looks = described([portrait(1), portrait(1)[:, ::-1]])
    np.testing.assert_allclose(mirrored(looks[:1]).astype(int), looks[1:], atol=3)


@pytest.mark.parametrize("change", CHANGES)
def test_a_copy_joins_its_photo_and_no_other_shot_of_that_person(change):
    images = cartoons(5, 3)
    assert sets_of(images + [CHANGES[change](x) for x in images[::3]]) == [
        *range(15),
        *range(0, 15, 3),
    ]


def test_bursts_longer_than_the_list_of_candidates_become_one_set_each():
    frames = [next_frame(x, n) for x in cartoons(2, 1) for n in range(8)]
    frames += [frame[:, ::-1] for frame in frames]
    assert sets_of(frames) == ([0] * 8 + [1] * 8) * 2


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_few_blank_images_are_one_photo(count):
    assert sets_of([np.zeros((9, 9), np.uint8)] * count) == [0] * count


def test_copies_of_real_photos_are_found_after_detection(shared, yunet):
    files = sorted((shared / "faces/fairface/images/val").iterdir())[:15]
    images = [Photo(file).shrunk(1)[0] for file in files]
    images += [change(x) for change in CHANGES.values() for x in images[:15]]
    detector = make_detector("yunet", Path(yunet).read_bytes())
    assert sets_of(images, detector) == list(range(15)) * (1 + len(CHANGES))


def test_a_record_knows_copies_but_few_other_photos_of_the_same_people():
    images = cartoons(100, 3)
    recorded, others = images[::3] + images[1::3], images[2::3]
    seen = SeenPhotos().fit(described(recorded)[1], np.arange(200))
    copies = [x[:, ::-1] for x in recorded] + [recoded(x, 95) for x in recorded]
    assert seen.contains(described(copies)[1]).mean() > 0.9
    assert seen.contains(described(others)[1]).mean() < 0.05
