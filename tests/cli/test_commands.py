import json
import subprocess
import sys

import pytest

from semparse.cli.main import commands

COMMAND = [sys.executable, "-m", "semparse.cli"]
LINES = "one plus two\n\ntwo plus\nthree\n"
KEYS = ["utterance", "derivation", "logical_form", "denotation", "score", "confidence"]


def test_text_has_one_line_for_each_line(cli, sums):
    result = cli("parse", "-m", sums, stdin=LINES)
    assert (result.exit_code, result.stdout) == (0, "+(1, 2) = 3\n\n\n3\n")
    assert result.stderr.startswith("semparse: line 3: no parse")


def test_tsv_keeps_its_columns_and_guards_formulas(cli, sums):
    assert (
        cli("parse", "-m", sums, "--format", "tsv", stdin="one plus two\n=1\tx\n").stdout
        == "one plus two\t+(1, 2)\t3\n =1 x\t\t\n"
    )


def test_jsonl_has_the_fixed_keys(cli, sums):
    good, blank, bad, _ = map(
        json.loads, cli("parse", "-m", sums, "--format", "jsonl", stdin=LINES).stdout.splitlines()
    )
    assert list(good) == KEYS
    assert good["derivation"] == "(number (number:1 one) (op:+ plus) (number:2 two))"
    assert 0.5 < good["confidence"] <= 1
    for record in (blank, bad):
        assert list(record) == [*KEYS, "error"]
        assert [record[key] for key in KEYS[1:]] == [None] * 5


def test_k_adds_distinct_alternatives_in_order(cli, sums):
    best = json.loads(cli("parse", "-m", sums, "--format", "jsonl", "-k", 4, "one plus two").stdout)
    readings = [best, *best["alternatives"]]
    assert len({each["logical_form"] for each in readings}) == 4
    assert [each["score"] for each in readings] == sorted((each["score"] for each in readings), reverse=True)
    assert all(list(each) == KEYS for each in best["alternatives"])


def test_a_tree_shows_each_nodes_meaning_and_keeps_markup_as_text(cli, write):
    write("g.lark", 'start: "say" words  // => say($2)\nwords: /\\S+/+  // => text($1)')
    lines = cli("parse", "-g", "g.lark", "--format", "tree", "say [red]hi[/red]").stdout.splitlines()
    assert lines[2] == """└── words  '[red]hi[/red]'  "[red]hi[/red]\""""


@pytest.mark.parametrize(("stdin", "status"), [("two plus\n", 1), ("", 1), ("two plus\none", 0)])
def test_the_exit_status_is_as_greps(cli, sums, stdin, status):
    assert cli("parse", "-m", sums, stdin=stdin).exit_code == status


def test_a_bad_line_costs_only_that_line(cli, sums):
    stdin = b"\xef\xbb\xbfone\r\ncaf\xe9\r\n" + b"one plus " * 100_000 + b"\r\ntwo"
    assert cli("parse", "-m", sums, stdin=stdin).stdout == "1\n\n\n2\n"


def test_parse_works_as_a_coprocess_and_a_closed_pipe_is_quiet(sums):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "parse", "-m", sums], text=True, **pipes) as process:
        for word, answer in (("one", "1\n"), ("two", "2\n")):
            print(word, file=process.stdin, flush=True)
            assert process.stdout.readline() == answer
        process.stdout.close()
        assert process.communicate("three\n")[1] == ""
    assert process.returncode == 0


def test_evaluate_gives_the_fixed_keys(cli, sums, samples):
    figures = json.loads(cli("evaluate", "-m", sums, samples / "arithmetic-test.tsv", "--json").stdout)
    shares = [
        "logical_form_accuracy",
        "denotation_accuracy",
        "unordered_accuracy",
        "coverage",
        "oracle_accuracy",
    ]
    assert [figures[key] for key in ["examples", *shares]] == [50, 1, 1, 1, 1, 1]
    assert figures["by_confidence"][0] == {"min_confidence": 0, "coverage": 1, "precision": 1}


def test_evaluate_tells_the_measures_apart_and_shows_errors(cli, sums):
    data = "one plus two\t+(2, 1)\nthree\t3\ntwo plus\t2\none times two\t*(1, 20)\n"
    arguments = ["evaluate", "-m", sums, "-"]
    figures = json.loads(cli(*arguments, "--json", stdin=data).stdout)
    shares = [
        "logical_form_accuracy",
        "unordered_accuracy",
        "denotation_accuracy",
        "coverage",
        "oracle_accuracy",
    ]
    assert [figures[key] for key in shares] == [0.25, 0.5, 0.5, 0.75, 0.5]
    assert (
        "line 4: one times two\n  expected   *(1, 20)\n  predicted  *(1, 2)"
        in cli(*arguments, stdin=data).stdout
    )


def test_evaluate_reads_an_unclear_column_as_the_model_was_trained(cli, write):
    write("x.tsv", "walk\tI_WALK\njump\tI_JUMP\n")
    assert cli("train", "x.tsv", "-g", "scan", "--from", "denotation").exit_code == 0
    assert json.loads(cli("evaluate", "-m", "x.model", "x.tsv", "--json").stdout)["denotation_accuracy"] == 1


def test_folds_stand_in_for_a_test_file(cli, samples):
    data = samples / "arithmetic-train.tsv"
    figures = json.loads(cli("evaluate", "-g", "arithmetic", "--folds", 3, data, "--json").stdout)
    assert figures["examples"] == 300
    assert figures["logical_form_accuracy"] > 0.95
    assert "logical form accuracy" in cli("train", data, "-g", "arithmetic", "--folds", 2).stdout


def test_the_written_grammar_can_be_edited_and_trained_from(cli, write, tmp_path):
    write(
        "x.tsv",
        "".join(f"{a} the {b}\t{a}({b})\n" for a in ("open", "close") for b in ("door", "window", "gate")),
    )
    assert cli("train", "x.tsv", "--write-grammar", "x.lark").exit_code == 0
    write("x.lark", (tmp_path / "x.lark").read_text().replace('("close")', '("close" | "shut")'))
    assert cli("train", "x.tsv", "-g", "x.lark").exit_code == 0
    assert cli("parse", "-m", "x.model", "shut the gate").stdout == "close(gate)\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["train", "missing.tsv"], "missing.tsv: cannot be read"),
        (["train", "x.tsv", "-o", "x.tsv"], "is not a model"),
        (["train", "x.tsv", "--write-grammar", "x.tsv"], "is not a grammar"),
        (["train", "x.tsv", "-o", "nowhere/x.model"], "folder does not exist"),
        (["train", "x.tsv", "-g", "arithmetic", "--from", "denotation"], "needs a denotation column"),
        (["train", "x.tsv", "--executor", "nothing.py"], "cannot be imported"),
        (["parse", "-m", "x.tsv", "one"], "not a semparse model"),
        (["parse", "one"], "either -m MODEL or -g GRAMMAR"),
    ],
)
def test_bad_usage_gives_status_two_and_its_cause(cli, write, tmp_path, arguments, cause):
    write("x.tsv", content := "utterance\tlogical_form\none\t1\n")
    result = cli(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert (tmp_path / "x.tsv").read_text() == content


@pytest.mark.parametrize("name", commands.commands)
def test_every_help_has_an_example(cli, name):
    assert f"semparse {name} " in cli(name, "--help").stdout.partition("Example")[2]
