from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

import semparse
from semparse.cli.main import commands
from semparse.grammar.chart.jit import WORTH_COMPILING, expect_work

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")
expect_work(WORTH_COMPILING)  # Test the compiled kernels; one test compares them with the plain ones.


@pytest.fixture(scope="session")
def samples():
    return Path(__file__).parents[1] / "data" / "samples"


@pytest.fixture
def write(tmp_path):
    """Write a file in a scratch folder, and give its path."""

    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return write


@pytest.fixture
def grammar(write):
    """An untrained parser from the text of a grammar."""
    return lambda text, **options: semparse.load_grammar(write("test.lark", text), **options)


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run a command in a scratch folder. Anything but a deliberate exit fails the test."""
    monkeypatch.chdir(tmp_path)
    return lambda *words, stdin=None: CliRunner().invoke(
        commands, list(map(str, words)), stdin, catch_exceptions=False
    )


@pytest.fixture(scope="session")
def home(samples):
    return semparse.train(samples / "home-train.tsv")


@pytest.fixture(scope="session")
def sums(samples, tmp_path_factory):
    """The path of a model trained on the arithmetic sample's logical forms."""
    path = tmp_path_factory.mktemp("models") / "sums.model"
    semparse.train(samples / "arithmetic-train.tsv", "arithmetic").save(path)
    return path
