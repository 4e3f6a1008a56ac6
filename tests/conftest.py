import pytest
from support import SHARED, snakemake, write_people


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "faces").is_dir():
        pytest.skip("needs the face data sets in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def yunet(shared):
    return str(shared / "models" / "face_detection_yunet_2023mar.onnx")


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A folder in which the default methods were run on synthetic people. Do not change it."""
    folder = tmp_path_factory.mktemp("trained")
    write_people(folder, people=12, each=5)
    snakemake(folder)
    return folder
