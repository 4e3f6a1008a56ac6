"""A digest of the code that a job runs, so that an edit reruns the stages that it affects."""

import ast
import hashlib
import re
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

from facegender import PUBLIC
from facegender.files.digests import digest

PACKAGE = Path(__file__).parents[1]
# Only these statements are parsed, since every start of the workflow reads the whole package.
IMPORT = re.compile(
    rb"(?:^|[;:])[ \t]*((?:from[ \t]+(?:\.|facegender)[\w.]*[ \t]+import|import(?=.*facegender))"
    rb"[ \t]*(?:\([^)]*\)|(?:\\\r?\n|[^\n;])*))",
    re.MULTILINE,
)
# The registry only points at steps, and a new line in it must not rerun the others.
IGNORED = "facegender.registry"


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
    path = _file(module)
    source = path.read_bytes()
    templates = sorted(path.parent.glob("templates/*")) if b"PackageLoader" in source else []
    content = b"".join([source, *(template.read_bytes() for template in templates)])
    package = module if path.stem == "__init__" else module.rpartition(".")[0]
    names = {name for text in IMPORT.findall(source) for name in _imported(text, package)}
    own = [n for n in names - {IGNORED} if n.split(".")[0] == PACKAGE.name and _file(n).exists()]
    return hashlib.sha256(content).hexdigest(), own


def _imported(text: bytes, package: str) -> Iterator[str]:
    """All that a statement may mean by its names, whether or not each is a module."""
    try:
        (statement,) = ast.parse(text).body
    except SyntaxError:  # prose that only looks like one
        return
    if isinstance(statement, ast.ImportFrom):
        module = resolve_name("." * statement.level + (statement.module or ""), package)
        yield module
        for name in (alias.name for alias in statement.names):
            yield PUBLIC[name] if module == PACKAGE.name and name in PUBLIC else f"{module}.{name}"
    elif isinstance(statement, ast.Import):
        for alias in statement.names:
            yield from PUBLIC.values() if alias.name == PACKAGE.name else [alias.name]


@cache
def _file(module: str) -> Path:
    path = PACKAGE.joinpath(*module.split(".")[1:])
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
