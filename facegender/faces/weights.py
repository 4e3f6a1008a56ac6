"""Where YuNet's weights come from: the user's own file, or one checked download."""

import os
from pathlib import Path

from facegender.errors import InputError

REPOSITORY = "opencv/face_detection_yunet"
REVISION = "3cc26e7f1014a5ee5d74a42acee58bafc9d0a310"
FILE = "face_detection_yunet_2023mar.onnx"
SHA256 = "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4"


def detector_kind(setting: str) -> str:
    """`yunet`, `haar` or `none`, from a `detector` setting, which may be a path."""
    if setting in ("yunet", "haar", "none"):
        return setting
    if not Path(setting).is_file():
        raise InputError(f"detector: {setting!r} is not yunet, haar, none or the path of a file")
    return "yunet"


def detector_weights(setting: str) -> bytes:
    """The ONNX file that a `detector` setting stands for; empty where there is none."""
    if detector_kind(setting) != "yunet":
        return b""
    return (_download() if setting == "yunet" else Path(setting)).read_bytes()


def _download() -> Path:
    import pooch

    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    url = f"{hub}/{REPOSITORY}/resolve/{REVISION}/{FILE}"
    cache = pooch.os_cache("facegender")
    try:
        return Path(pooch.retrieve(url, f"sha256:{SHA256}", FILE, cache))
    except (OSError, ValueError) as error:
        raise InputError(
            f"YuNet could not be downloaded ({type(error).__name__}). Fetch {url} another way and "
            f"put it in {cache}. Or, in a run, set detector=/path/to/the/file.onnx, or "
            "detector=haar (no download, fewer faces found), or detector=none for photos that are "
            "already cropped to the face. predict and evaluate take these as in --detector haar."
        ) from None
