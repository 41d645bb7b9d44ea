"""The objectives that write, and `generate`, through the commands."""

import json

import pytest

import semparse
from semparse.cli.neural_options import OBJECTIVES

SMALL = {"epochs": 1, "size": 12, "batch_size": 4}


@pytest.fixture(scope="module")
def models(samples, tmp_path_factory):
    pytest.importorskip("torch")
    folder = tmp_path_factory.mktemp("writers")
    for objective in ("vae", "skip-thought"):
        semparse.train(samples / "stories.txt", objective=objective, **SMALL).save(folder / objective)
    return folder


def test_every_objective_is_offered(models):
    from semparse.learn.neural.generation.training import WRITERS

    assert list(WRITERS) == OBJECTIVES


def test_a_grammar_gives_a_file_that_it_parses_right(cli):
    sampled = cli("generate", "-g", "arithmetic-gold", "-n", 7, "--seed", 3).stdout
    assert (sampled.splitlines()[0], sampled.count("\n")) == ("utterance\tlogical_form", 8)
    scored = cli("evaluate", "-g", "arithmetic-gold", "-", "--json", stdin=sampled)
    assert json.loads(scored.stdout)["logical_form_accuracy"] == 1


def test_a_grammar_that_runs_out_says_so(cli, write):
    result = cli("generate", "-g", write("g.lark", 'start: "hi" // => hello\n'))
    assert (result.stdout, "only 1 " in result.stderr) == ("utterance\tlogical_form\nhi\thello\n", True)


def test_generate_samples_reconstructs_and_interpolates(cli, models):
    vae = ["generate", "-m", models / "vae"]
    assert len(set(cli(*vae, "-n", 4).stdout.splitlines())) == 4
    first, blank, last = cli(*vae, "-", stdin="The fox ran.\n\nNobody knew.\n").stdout.splitlines()
    path = cli(*vae, "--interpolate", "The fox ran.", "Nobody knew.", "-n", 3).stdout.splitlines()
    assert (blank, len(path), path[::2]) == ("", 3, [first, last])
    assert cli("generate", "-m", models / "skip-thought", "The fox ran.").stdout.count("\t") == 1
    assert cli(*vae, " ").exit_code == 1


def test_a_text_model_is_evaluated_embedded_and_started_from(cli, models, samples):
    figures = json.loads(cli("evaluate", "-m", models / "vae", "-", "--json", stdin="The fox flew.\n").stdout)
    assert figures["bound"] == pytest.approx(figures["reconstruction"] + figures["kl"])
    assert figures["vocabulary_coverage"] == 3 / 4
    assert cli("embed", "-m", models / "vae", "a fox").stdout.count("\t") == 31
    trained = cli(
        "train", samples / "opinions.tsv", "--init", models / "vae", "--epochs", 1, "--batch-size", 4
    )
    assert "with lstm" in trained.stderr
    assert cli("embed", "-m", "opinions.model", "a fox").stdout.count("\t") == 11


def test_seq2seq_through_the_commands(cli, models, write):
    path = write("a.tsv", "go home\tgo(home)\nstop it\tstop()\n")
    cli("train", path, "--objective", "seq2seq", "--size", 12, "--epochs", 1, "--learning-rate", 0.03)
    good, bad = map(
        json.loads,
        cli("parse", "-m", "a.model", "--format", "jsonl", "-k", 2, "go home", "").stdout.splitlines(),
    )
    assert [*good] == [
        "utterance",
        "derivation",
        "logical_form",
        "denotation",
        "score",
        "confidence",
        "alternatives",
    ]
    assert (good["logical_form"], len(good["alternatives"])) == ("go(home)", 1)
    assert (bad["logical_form"], bad["error"]) == (None, "there are no words")
    assert "home" in cli("parse", "-m", "a.model", "--format", "tree", "go home").stdout
    assert "semparse parse" in cli("generate", "-m", "a.model").stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (
            "train a.txt --objective autoencoder --free-bits 2",
            "--free-bits is not an option of --objective autoencoder",
        ),
        ("train a.txt --objective vae --latent 0", "--latent must be from 1"),
        ("train a.txt --objective vae -g arithmetic", "takes no grammar"),
        ("train a.txt --objective recursive-autoencoder --encoder cnn", "tree-lstm or tree-rnn"),
        ("train a.txt --objective skip-thought", "a.txt: no sentence has a neighbour"),
        ("train a.txt --objective vae --init {}/vae --encoder cnn", "has the encoder lstm"),
        ("train long.txt --objective vae", "long.txt, line 2: 2001 words"),
        ("train a.tsv --objective seq2seq", "a.tsv, line 3: the logical form is malformed"),
        ("train a.tsv --objective seq2seq --from denotation", "there is none for --from denotation"),
        ("generate -m {}/skip-thought", "no prior to sample from"),
        ("generate -m {}/vae --temperature nan", "--temperature must be"),
        ("generate -m {}/vae --interpolate one", "two sentences"),
        ("generate -g arithmetic one", "a grammar only samples"),
    ],
)
def test_a_mistake_gets_one_message(cli, models, write, words, cause):
    write("a.txt", "one\n\ntwo\n")
    write("long.txt", "one\n" + "w " * 2001)
    write("a.tsv", "utterance\tlogical_form\na\tf(a)\nb\tf(\n")
    result = cli(*words.format(models).split())
    assert (result.exit_code, cause in result.stderr) == (2, True), result.stderr
