"""The model folder: `model.json`, `arrays.npz` and `CARD.md`. Loading runs nothing from it."""

import hashlib
import json
import zipfile
from functools import cache
from pathlib import Path

import numpy as np

from facegender.errors import InputError
from facegender.faces.detect import make_detector
from facegender.faces.detector import Detector
from facegender.faces.seen import SeenPhotos
from facegender.faces.weights import detector_kind, detector_weights
from facegender.faces.yunet_format_1 import YuNetOfFormat1
from facegender.features.recogniser import Recogniser
from facegender.files.packs import read_arrays_under, under, write_arrays
from facegender.files.storage import write_text, written
from facegender.learning.decision import Decision
from facegender.learning.gate import Gate
from facegender.learning.recipe import Branch, Json, Recipe
from facegender.learning.target import Target
from facegender.model.card import card_text
from facegender.model.face_space import FaceSpace
from facegender.model.model import Model, gate_branch
from facegender.model.ready import NAME, ready_model
from facegender.numerics.arrays import Array
from facegender.numerics.step import Step

FORMAT = 2


def save(model: Model, path: str | Path) -> None:
    arrays = {
        "detector": np.frombuffer(model.detector.weights, np.uint8),
        "trained_on": model.trained_on,
    }
    for name, step in _steps(model).items():
        arrays |= under(f"{name}/", step.state())
    for name, branch in model.recipe.branches.items():
        if branch.feature.pretrained and name not in model.networks:
            arrays[f"{name}.probe"] = _probe(branch)
    networks = {name: network.recogniser for name, network in model.networks.items()}
    for recogniser in networks.values():
        arrays[f"network {recogniser.digest}"] = np.frombuffer(recogniser.weights, np.uint8)
    description = {
        "format": FORMAT,
        "target": model.target.name,
        "classes": model.classes,
        "detector": model.detector.kind,
        "recipe": model.recipe.to_json(),
        "decision": model.decision.get_params(),
        "gate": model.gate and model.gate.get_params(),
        "gate_branch": model.gate_branch and model.gate_branch[0],
        "networks": {name: recogniser.digest for name, recogniser in networks.items()},
        "card": model.card,
    }
    with written(path) as folder:
        write_arrays(folder / "arrays.npz", [arrays])
        description["checksum"] = _checksum(description, folder)
        write_text(
            folder / "model.json", json.dumps(description, indent=2, ensure_ascii=False) + "\n"
        )
        write_text(folder / "CARD.md", card_text(description))


def load(path: str | Path, detector: str | None = None) -> Model:
    """Open a model folder, or the ready model `gender`. `detector` replaces the model's own."""
    folder = Path(path)
    if is_ready(folder):
        return ready_model(detector or "yunet")
    description = read_description(folder)
    try:
        arrays = read_arrays_under(folder / "arrays.npz", "")
        recipe, shared = Recipe.from_json(description["recipe"]), description.get("gate_branch")
        model = Model(
            Target.named(description["target"]),
            description["classes"],
            recipe,
            Decision(description["decision"]["balance"]),
            Gate(**description["gate"]) if description.get("gate") else None,
            gate_branch(recipe, shared, description["detector"]) if shared else None,
            _stored_detector(description, arrays["detector"].tobytes()),
            FaceSpace() if description["detector"] == "none" else None,
            arrays["trained_on"],
            SeenPhotos() if "seen/signs_" in arrays else None,
            description["card"],
        )
        opened = cache(lambda digest: Recogniser(arrays[f"network {digest}"].tobytes()))
        for name, network in model.networks.items():
            network.use(opened(description["networks"][name]))
    except (ValueError, LookupError, TypeError, zipfile.BadZipFile) as error:
        raise _damaged(folder, f"{type(error).__name__}: {error}") from None
    for name, step in _steps(model).items():
        step.restore(
            {k.partition("/")[2]: v for k, v in arrays.items() if k.startswith(f"{name}/")}
        )
    for name, branch in model.recipe.branches.items():
        if (
            f"{name}.probe" in arrays
            and np.corrcoef(arrays[f"{name}.probe"], _probe(branch))[0, 1] < 0.98
        ):
            raise InputError(
                f"the pretrained model of branch {name} is not the one {folder} was trained on"
            )
    if detector is not None:
        _replace_detector(model, detector)
    return model


def is_ready(path: Path) -> bool:
    """A model folder of the ready model's name wins."""
    return str(path) == NAME and not (path / "model.json").exists()


def read_description(folder: Path) -> Json:
    """`model.json`, once the folder is known to be whole and of a format that can be read."""
    if not (folder / "model.json").is_file():
        raise InputError(
            f"{folder} is not a model folder: it has no model.json. The ready model is {NAME}"
        )
    try:
        description: Json = json.loads((folder / "model.json").read_bytes())
        if description["format"] > FORMAT:
            raise InputError(
                f"{folder} has model format {description['format']}, newer than the {FORMAT} that "
                "this release reads; upgrade facegender"
            )
        is_whole = description.pop("checksum") == _checksum(description, folder)
    except InputError:
        raise
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise _damaged(folder, f"{type(error).__name__}: {error}") from None
    if not is_whole:
        raise _damaged(folder, "its files do not match their checksum")
    return description


def _stored_detector(description: Json, weights: bytes) -> Detector:
    if description["format"] == 1 and description["detector"] == "yunet":
        return YuNetOfFormat1(weights)
    return make_detector(description["detector"], weights)


def _steps(model: Model) -> dict[str, Step]:
    others = {
        "decision": model.decision,
        "gate": model.gate,
        "face_space": model.face_space,
        "seen": model.seen,
    }
    return model.recipe.learned_steps() | {name: step for name, step in others.items() if step}


def _checksum(description: Json, folder: Path) -> str:
    with (folder / "arrays.npz").open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(json.dumps(description, sort_keys=True).encode())
    return digest.hexdigest()


def _probe(branch: Branch) -> Array:
    """The features of a fixed pattern, which tell one pretrained model from another."""
    y, x, channel = np.ogrid[:128, :128, :3]
    pattern = ((x * y // 32 + 80 * channel) % 256).astype(np.uint8)
    return np.asarray(branch.feature.transform(branch.preprocess.transform(pattern[None]))[0])


def _replace_detector(model: Model, setting: str) -> None:
    kind = detector_kind(setting)
    if setting == model.detector.kind:
        return
    if (kind == "none") != (model.detector.kind == "none"):
        trained = "ready crops" if model.detector.kind == "none" else "detected and aligned faces"
        raise InputError(
            f"detector: this model was trained on {trained}, and {kind} would frame faces "
            "differently; leave the detector out, or train with it"
        )
    weights = detector_weights(setting)
    if (kind, weights) != (model.detector.kind, model.detector.weights):
        model.detector = make_detector(kind, weights)


def _damaged(folder: Path, reason: str) -> InputError:
    return InputError(f"the model in {folder} is damaged ({reason}); copy or train it again")
