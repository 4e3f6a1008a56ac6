"""Laying each config over the one below: the defaults, `config.yaml` here, then the command line.

Mappings merge key by key, and anything else replaces. A recipe that is written out in full is one
value: it runs as it reads.
"""

from pathlib import Path
from typing import Any

import yaml

from facegender.errors import InputError
from facegender.learning.recipe import Json
from facegender.pipeline.recipes import is_written_in_full


def read_config(path: Path) -> Json:
    """Empty if there is no such file."""
    try:
        written = yaml.safe_load(path.read_bytes()) if path.exists() else None
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML: {' '.join(str(error).split())}") from None
    if not isinstance(written, dict | None):
        raise InputError(f"{path} must hold settings, one a line, as in `images: photos`")
    return written or {}


def layered(defaults: Json, *layers: Json) -> Json:
    """A setting that a layer gives as null goes back to its default."""
    settings = defaults
    for layer in map(_with_nulls, layers):
        emptied = {key: defaults.get(key) for key, value in layer.items() if value is None}
        settings = _merged(settings, layer) | emptied
    return settings


def _merged(below: Any, above: Any) -> Any:
    if not isinstance(below, dict) or not isinstance(above, dict) or is_written_in_full(above):
        return above
    return below | {key: _merged(below.get(key), value) for key, value in above.items()}


def _with_nulls(value: Any) -> Any:
    """`--config` delivers null as text."""
    if isinstance(value, dict):
        return {str(key): _with_nulls(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return [_with_nulls(entry) for entry in value]
    return None if value in ("null", "~") else value
