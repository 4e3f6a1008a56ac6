"""Laying each config over the one below: the defaults, `config.yaml` here, then the command line.

Mappings merge key by key, and anything else replaces. A recipe that is written out in full is one
value: it runs as it reads. Values stay text as typed until their keys say what they are, so that
`007` and `2027_01` can name a folder.
"""

import json
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from facegender.errors import InputError
from facegender.learning.recipe import Json
from facegender.pipeline.recipes import is_written_in_full

PLAIN_TEXT = ("images", "label_pattern", "name", "results", "detector", "network", "encoding")
SEALED = "sealed=x"


class _AsTyped(yaml.CSafeLoader):  # type: ignore[misc]
    pass


for _kind in ("bool", "int", "float", "timestamp"):
    _AsTyped.add_constructor(f"tag:yaml.org,2002:{_kind}", _AsTyped.construct_scalar)


def gathered(files: Iterable[Path], arguments: list[str]) -> Json:
    """The settings of config files and then of `--config key=value` arguments."""
    if arguments and arguments[0].startswith(SEALED):
        return dict(json.loads(zlib.decompress(bytes.fromhex(arguments[0].removeprefix(SEALED)))))
    pairs = (argument.split("=", 1) for argument in arguments)
    return layered(*map(read_config, files), *({key: _typed(key, text)} for key, text in pairs))


def sealed(settings: Json) -> list[str]:
    """As arguments for a cluster's jobs, which no shell or parser on the way can change."""
    return [SEALED + zlib.compress(json.dumps(settings).encode()).hex()]


def read_config(path: Path) -> Json:
    """Empty if there is no such file."""
    written = _parsed(path.read_bytes(), str(path)) if path.exists() else None
    if not isinstance(written, dict | None):
        raise InputError(f"{path} must hold settings, one a line, as in `images: photos`")
    return written or {}


def layered(defaults: Json, *layers: Json) -> Json:
    """A setting that a layer gives as null goes back to its default."""
    settings = defaults
    for layer in layers:
        emptied = {key: defaults.get(key) for key, value in layer.items() if value is None}
        settings = _merged(settings, layer) | emptied
    return settings


def _merged(below: Any, above: Any) -> Any:
    if not isinstance(below, dict) or not isinstance(above, dict) or is_written_in_full(above):
        return above
    return below | {key: _merged(below.get(key), value) for key, value in above.items()}


def _typed(key: str, text: str) -> Any:
    ends = text[:1] + text[-1:]
    is_nested = ends in ("[]", "{}") and key not in PLAIN_TEXT
    is_yaml = is_nested or ends in ("''", '""') or text in ("", "null", "~")
    return _parsed(text, key) if is_yaml else text


def _parsed(text: str | bytes, place: str) -> Any:
    try:
        return yaml.load(text, _AsTyped)
    except yaml.YAMLError as error:
        raise InputError(f"{place} is not YAML: {' '.join(str(error).split())}") from None
