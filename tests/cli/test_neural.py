"""Encoders through the commands."""

import io
import json
import subprocess
import sys
from importlib.resources import files
from itertools import product

import click
import numpy as np
import pytest
from click.testing import CliRunner

import semparse
from semparse.cli.main import commands
from semparse.cli.neural_options import neural_options

pytest.importorskip("torch")

OPINIONS = files("semparse.data") / "samples" / "opinions.tsv"
SMALL = ["--epochs", 1, "--size", 20, "--batch-size", 16, "--dropout", 0, "--learning-rate", 0.02]


def run(*arguments, input=None, status=0):
    result = CliRunner().invoke(commands, list(map(str, arguments)), input, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


@pytest.fixture(scope="module")
def spinn(tmp_path_factory):
    path = tmp_path_factory.mktemp("neural") / "spinn.model"
    run("train", OPINIONS, "--encoder", "spinn", "-o", path, *SMALL)
    return path


@pytest.fixture(scope="module")
def parser(tmp_path_factory):
    path = tmp_path_factory.mktemp("neural") / "parser.model"
    semparse.load_grammar("arithmetic-gold").save(path)
    return path


def test_parse_gives_a_line_for_every_line(spinn):
    text = "the soup was not bad\n\nthe film is dull\n"
    assert run("parse", "-m", spinn, input=text).stdout == "positive\n\nnegative\n"
    lines = run("parse", "-m", spinn, "--format", "jsonl", "-k", 2, input=text).stdout.splitlines()
    first, blank, _ = map(json.loads, lines)
    assert (first["label"], first["alternatives"][0]["label"]) == ("positive", "negative")
    assert (blank["label"], blank["error"]) == (None, "there are no words")


def test_the_tree_that_spinn_chose_is_drawn(spinn):
    drawn = run("parse", "-m", spinn, "--format", "tree", "the soup was not bad").stdout
    assert '"the soup"' in drawn and '"was not bad"' in drawn


def test_a_very_deep_tree_is_drawn(tmp_path):
    run("train", OPINIONS, "--encoder", "tree-rnn", "-o", tmp_path / "model", *SMALL)
    chain = "(X " * 899 + "a" + " a)" * 899
    assert run("parse", "-m", tmp_path / "model", "--format", "tree", chain).stdout.count("\n") > 200


def test_evaluate_scores_labels_and_transitions(spinn):
    figures = json.loads(run("evaluate", "-m", spinn, OPINIONS, "--json").stdout)
    assert figures["label_accuracy"] > 0.9 and figures["transition_accuracy"] > 0.9


def test_embed_writes_the_same_vectors_in_every_format(spinn):
    def embed(style):
        return run("embed", "-m", spinn, "--format", style, input="good soup\n\nbad\n")

    array = np.load(io.BytesIO(embed("npy").stdout_bytes))
    first, blank, last = embed("tsv").stdout.splitlines()
    records = list(map(json.loads, embed("jsonl").stdout.splitlines()))
    assert array.shape == (3, 20) and array[0].any() and not array[1].any()
    assert blank == "" and records[1]["vector"] is None
    np.testing.assert_allclose(np.loadtxt([first, last]), array[::2], rtol=1e-6)
    np.testing.assert_allclose([records[0]["vector"], records[2]["vector"]], array[::2], rtol=1e-6)
    run("embed", "-m", spinn, input="\n", status=1)


def test_embed_refuses_a_parser(parser):
    assert "--encoder" in run("embed", "-m", parser, "one", status=2).stderr


@pytest.mark.parametrize("derivations", ["best", "sample"])
def test_a_parser_gives_trees_and_travels_in_the_model(parser, tmp_path, derivations):
    sums = product(["one", "two", "minus one"], ["plus", "times"], ["one", "two"])
    rows = [f"{left} {operator} {right}\t{operator}\n" for left, operator, right in sums]
    (tmp_path / "data.tsv").write_text("utterance\tlabel\n" + "".join(rows) + "plus plus\tplus\n")
    flags = ["--parser", parser, "--derivations", derivations, "--productions", *SMALL]
    trained = run("train", tmp_path / "data.tsv", "--encoder", "tree-lstm", "-o", tmp_path / "model", *flags)
    assert "left out 1 row" in trained.stderr
    model = semparse.load(tmp_path / "model")
    parsed, unparsed = model.parse_batch(["minus two times one", "times"])
    assert (parsed.label, parsed.tree().words) == ("times", "minus two times one")
    assert "the parser gives no tree" in unparsed.error
    figures = model.evaluate(tmp_path / "data.tsv")
    assert (figures["label_accuracy"], figures["coverage"]) == pytest.approx((12 / 13, 12 / 13))


def test_the_help_states_the_real_defaults():
    from semparse.learn.neural.generation.settings import WriterSettings

    for option in click.command()(neural_options(lambda **options: None)).params:
        default = getattr(WriterSettings("add"), option.name, None)
        assert f"[default: {default}]" in option.help if default else "[default" not in option.help


def test_without_torch_the_core_runs_and_an_encoder_names_the_remedy(tmp_path):
    program = "import sys; sys.modules['torch'] = None; from semparse.cli.main import main; main()"

    def without_torch(*arguments):
        command = [sys.executable, "-c", program, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)

    assert without_torch("parse", "-g", "arithmetic-gold", "one plus one").returncode == 0
    refused = without_torch("train", OPINIONS, "--encoder", "cnn")
    assert refused.returncode == 2 and "pip install" in refused.stderr
