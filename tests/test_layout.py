"""Imports point one way, and everything in the source folders is packaged."""

import ast
import configparser
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = ["grammar", "data", "learn", "api", "cli"]
FILES = sorted(path.relative_to(ROOT) for layer in LAYERS for path in (ROOT / layer).rglob("*.py"))


def package_of(path):
    return ["semparse", *path.parent.parts[path.parts[0] == "api" :]]


def imports(path):
    """The absolute name of all that a file imports, wherever in the file."""
    package = package_of(path)
    for node in ast.walk(ast.parse((ROOT / path).read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else []
            yield from (
                [*base, *filter(None, (node.module or "").split(".")), alias.name] for alias in node.names
            )


def test_imports_point_from_cli_down_to_grammar():
    upward = [
        (str(path), ".".join(name))
        for path in FILES
        for name in imports(path)
        if name[0] == "semparse"
        and LAYERS.index(name[1] if name[1:2] and name[1] in LAYERS else "api") > LAYERS.index(path.parts[0])
    ]
    assert upward == []


def test_only_the_neural_folder_imports_torch():
    assert {path.parts[:2] for path in FILES for name in imports(path) if name[0] == "torch"} == {
        ("learn", "neural")
    }


def test_every_package_is_listed():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    assert set(setup["options"]["packages"].split()) == {".".join(package_of(path)) for path in FILES}


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], "numpy"),
        (["train", "--help"], "numpy"),
        (["parse", "-g", "arithmetic", "one plus two"], "numba"),
    ],
)
def test_short_commands_skip_slow_imports(arguments, unwanted):
    log = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "semparse.cli", *arguments],
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = {line.split("|")[-1].strip() for line in log.stderr.splitlines()}
    assert "click" in loaded
    assert unwanted not in loaded
