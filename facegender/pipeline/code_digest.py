"""A digest of the code that a job runs, so that an edit reruns the stages that it affects."""

import hashlib
import re
from functools import cache
from pathlib import Path

from facegender.files.digests import digest

PACKAGE = Path(__file__).parents[1]
# The registry only points at steps, and a new line in it must not rerun the others.
DEPENDENCY = re.compile(rb"^\s*from (facegender(?!\.registry)[\w.]*) import", re.MULTILINE)


@cache
def code_digest(*modules: str) -> str:
    """A digest of these modules, all that they import from the package, and their templates."""
    seen: set[str] = set()
    waiting = list(modules)
    while waiting:
        if (module := waiting.pop()) not in seen:
            seen.add(module)
            waiting += _read(module)[1]
    return digest([_read(module)[0] for module in sorted(seen)])


@cache
def _read(module: str) -> tuple[str, list[str]]:
    path = PACKAGE.joinpath(*module.split(".")[1:])
    source = (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_bytes()
    templates = sorted(path.parent.glob("templates/*")) if b"PackageLoader" in source else []
    content = b"".join([source, *(template.read_bytes() for template in templates)])
    return hashlib.sha256(content).hexdigest(), [m.decode() for m in DEPENDENCY.findall(source)]
