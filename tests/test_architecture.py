"""Who may import what."""

import ast
import subprocess
import sys

import pytest

import shapewright as sw
from support import ROOT

HEAVY = {"numba", "matplotlib", "pandas", "scipy", "sklearn", "joblib", "PIL"}


def trees(folder):
    return [(path, ast.parse(path.read_text("utf-8"))) for path in (ROOT / folder).rglob("*.py")]


def imported(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_the_framework_never_imports_the_plugins():
    for path, tree in trees("framework"):
        assert not [name for name in imported(tree) if name.startswith("shapewright_")], path


def test_the_plugins_use_only_public_names():
    for path, tree in trees("plugins"):
        names = [name for name in imported(tree) if name.startswith("shapewright.")]
        names += [
            f"shapewright.{node.attr}"
            for node in ast.walk(tree)
            if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "sw"
        ]
        for _, first, *rest in (name.split(".") for name in names):
            assert first in sw.__all__, (path, first)
            assert not rest or rest[0] in getattr(sw, first).__all__, (path, rest)


@pytest.mark.parametrize(
    "code",
    [
        "import shapewright",
        "from shapewright._cli import app; app(['--help'], standalone_mode=False)",
        "from shapewright._cli import app; app(['plugins'], standalone_mode=False)",
        "import shapewright as sw; sw.ShapeModel().fit(sw.examples.worms()).sample(2)",
    ],
)
def test_light_work_loads_nothing_heavy(code):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    modules = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert not HEAVY & set(modules.splitlines()[-1].split())
