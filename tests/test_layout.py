"""Data flows one way through the package, and imports point the other way."""

import ast

from support import ROOT

ORDER = [
    *("errors", "registry", "numerics", "files"),
    *("raw", "faces", "preprocess", "features", "projections", "classifiers"),
    *("network", "learning", "model", "reports", "pipeline", "commands"),
]


def test_no_import_points_back():
    package, backward = ROOT / "facegender", []
    for file in package.rglob("[!_]*.py"):
        own = ORDER.index(file.relative_to(package).parts[0].removesuffix(".py"))
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("facegender."):
                backward += [(file.name, node.module)] * (
                    ORDER.index(node.module.split(".")[1]) > own
                )
    assert backward == []
