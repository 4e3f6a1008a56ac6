import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image
from skimage import data
from skimage.transform import SimilarityTransform

from facegender import Aligner, InputError
from facegender.faces import weights
from facegender.faces.align import TEMPLATE, Face, similarity
from facegender.faces.detect import make_detector
from facegender.faces.yunet_net import YuNetNet


@pytest.fixture(scope="module")
def detector(yunet):
    return make_detector("yunet", Path(yunet).read_bytes())


@pytest.fixture(scope="module")
def portraits(shared):
    files = sorted((shared / "faces/london/images/neutral").iterdir())[:20]
    return [Image.fromarray(np.array(Image.open(file))) for file in files]


def landmarks(detector, image):
    return next(detector.crops(np.asarray(image))).face.landmarks


def misplacement(detector, portrait, found):
    """How far landmarks are from those of the plain portrait, in eye distances."""
    expected = landmarks(detector, portrait)
    return np.abs(found - expected).mean() / abs(expected[1] - expected[0])


def test_similarity_agrees_with_scikit_image():
    points = TEMPLATE * (0.5 + 0.8j) + np.random.default_rng(0).normal(9, 2, 10).view(complex)
    a, b = similarity(points)
    expected = SimilarityTransform.from_estimate(
        points.view(float).reshape(5, 2), TEMPLATE.view(float).reshape(5, 2)
    )
    np.testing.assert_allclose(
        [[a.real, -a.imag, b.real], [a.imag, a.real, b.imag]], expected.params[:2]
    )


def test_the_pose_says_how_much_of_the_crop_is_outside_the_photo():
    face = Face(0j, 1, 1, 1, 2 * TEMPLATE - 64)
    assert face.pose((160, 999)) == pytest.approx([0, 0, 0.25, 0, 0.125, 0], abs=0.01)


@pytest.mark.parametrize("degrees", [20, -35, 50, 90, 180, 270])
def test_tilted_heads_are_set_upright(detector, portraits, degrees):
    for portrait in portraits:
        found = landmarks(detector, portrait.rotate(degrees, Image.BICUBIC)) - (269.5 + 269.5j)
        upright = found * np.exp(1j * np.radians(degrees)) + (269.5 + 269.5j)
        assert misplacement(detector, portrait, upright) < 0.2


@pytest.mark.parametrize("side", [48, 200, 3000])
def test_faces_that_fill_the_frame(detector, portraits, side):
    for portrait in portraits:
        found = landmarks(detector, portrait.crop((170, 190, 370, 390)).resize((side, side)))
        assert misplacement(detector, portrait, found * 200 / side + (170 + 190j)) < 0.2


def test_the_main_face_comes_before_bystanders(detector, portraits):
    scene = Image.new("RGB", (3000, 2000), "grey")
    scene.paste(portraits[0].resize((1400, 1400)), (800, 300))
    scene.paste(portraits[1].resize((400, 400)), (50, 100))
    scene.paste(portraits[2].resize((700, 700)), (2250, 900))
    faces = [face for face, _, _ in detector.crops(np.asarray(scene))]
    assert len(faces) == 3
    assert abs(faces[0].centre - (1500 + 1000j)) < 100


@pytest.mark.parametrize("scene", ["rocket", "coffee", "brick", "grass", "page"])
def test_scenes_have_no_face(detector, scene):
    with pytest.raises(InputError, match="no face found"):
        next(detector.crops(getattr(data, scene)()))


def test_haar_needs_no_weights():
    face, crop, _ = next(make_detector("haar").crops(data.astronaut()))
    assert abs(face.centre - (225 + 115j)) < 20
    assert crop.shape == (128, 128, 3)


def test_the_aligner_names_an_image_with_no_face():
    with pytest.raises(InputError, match="image 1: no face found"):
        Aligner("haar").transform([data.astronaut(), np.zeros((99, 99), np.uint8)])


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Where a loopback server looks for the weights."""
    file = tmp_path / "hub" / weights.REPOSITORY / "resolve" / weights.REVISION / weights.FILE
    file.parent.mkdir(parents=True)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "hub")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache")
        yield file
        server.shutdown()


def test_the_download_is_kept(hub, yunet):
    hub.write_bytes(expected := Path(yunet).read_bytes())
    assert weights.detector_weights("yunet") == expected
    hub.unlink()
    assert weights.detector_weights("yunet") == expected


@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.parametrize("served", [None, b"something else"])
def test_a_failed_download_names_the_ways_on(hub, served):
    if served:
        hub.write_bytes(served)
    with pytest.raises(InputError, match=r"detector=/path.*detector=haar.*detector=none"):
        weights.detector_weights("yunet")


def test_the_network_gives_what_opencv_gives(yunet, portraits):
    network, scene = YuNetNet(Path(yunet).read_bytes()), np.hstack(portraits[:3])
    for size in ((384, 128), (256, 96), (640, 320)):
        view = cv2.resize(scene, size, interpolation=cv2.INTER_AREA)
        expected = cv2.FaceDetectorYN.create(yunet, "", size, 0.7).detect(view[..., ::-1].copy())[1]
        np.testing.assert_allclose(network.detect(view), expected, atol=1e-3)


def test_small_faces_in_a_large_photo(detector, portraits):
    scene = Image.new("RGB", (5000, 3000), "grey")
    for number, portrait in enumerate(portraits):
        scene.paste(portrait.resize((80, 80)), (100 + 240 * number, 140 * number))
    assert len(list(detector.crops(scene))) == 20
    scene.paste(portraits[0].resize((1500, 1500)), (100, 1400))
    assert [len(list(detector.crops(scene, least))) for least in (None, 30, 200)] == [1, 21, 1]
