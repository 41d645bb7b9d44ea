"""Each kind of fault that benchmarks/fuzz.py has found, and each limit: a result, or one clean error."""

import json
import zipfile
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest

import semparse
from semparse import SemparseError
from semparse.data.files import read_text
from semparse.data.trees import read_tree
from semparse.grammar.chart.brackets import restrict_to_tree
from semparse.grammar.logic.printing import Notation, show
from semparse.grammar.logic.reading import read_term
from semparse.learn import modelfile

MODELS = Path(__file__).parent / "learn" / "format1"


def short(value):
    return str(value)[:30]


def chain(rule, count):
    return "".join(rule.replace("#", str(n)).replace("+", str(n + 1)) + "\n" for n in range(count))


@pytest.mark.parametrize("style", ["call", "sexpr"])
@pytest.mark.parametrize("text", [r"\x. x()", r"\x. 2.5", r"\x. a.b", "f(`’`, `’`)", r"(\y. 2)(a)()"])
def test_odd_terms_read_back(text, style):
    assert read_term(show(read_term(text), Notation(style))) == read_term(text)


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (read_term, "f(" + "a, " * 40_000 + "a)", "100,000 characters"),
        (read_term, r"(\f x. f(f(x)))" * 4 + "(g)(a)", "nested more deeply"),
        (read_term, r"(\x. g(x, x))(" * 15 + "a" + ")" * 15, "more parts"),
        (read_tree, "(X " * 40_000, "100,000 characters"),
    ],
    ids=short,
)
def test_too_large_a_term_or_tree_is_refused(read, text, cause):
    with pytest.raises(SemparseError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("meaning", "form"),
    [(r"(\x. f(*@grouped([x, $1])))(b)", "f(b, 'a')"), (r"\x. f(*@sorted([x, $1]))", r"\x. f('a', x)")],
)
def test_a_splice_may_hold_a_variable(grammar, meaning, form):
    assert grammar(f'start: "a"  // => {meaning}').parse("a").logical_form == form


@pytest.mark.parametrize(
    ("meaning", "cause"), [("f($1, $1)", "more parts"), ("f(" * 300 + "$1" + ")" * 300, "deeply")], ids=short
)
def test_a_rule_cannot_build_a_form_too_large_to_print(grammar, meaning, cause):
    parser = grammar(f'start: "a"\n | start "a"  // => {meaning}')
    assert parser.parse("a a")
    assert cause in parser.parse("a " * 40).error


def test_a_lambda_may_wait_for_spliced_arguments(grammar):
    parser = grammar(r'start: "a"+  // => \x. (\y. f(x, y))(*$1)')
    assert parser.parse("a").logical_form == r"\x. f(x, 'a')"


def test_a_tower_of_powers_has_no_value(grammar):
    tower = "@power(" * 4 + "$1" + ", 300)" * 4
    assert grammar(f"start: v\nv: /\\d/  // => @value({tower})").parse("9").error


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('start: "a"+  // => @lower(*$1)', "line 1: @lower needs a first argument"),
        ('start: "a"  // => @sorted([a], b($1))', "line 1: only the first argument"),
        ('start: "' + "\\" * 99, "line 1: this string or regex is not closed"),
        ('start: A\nA: "a"~99999999999', "count"),
        ("start." + "9" * 400 + ': "a"', "priority"),
        ("start: " + "a | " * 200_001, "more alternatives"),
        ("start: " + '"a" | ' * 500 + '"b"  // => ' + " | ".join(map(str, range(500))), "more alternatives"),
        ("start: " + '"a"* ' * 201, "more items"),
        ("start: " + "t{" * 60, "limit of 50"),
        (
            'start: t0{"a"}\na{x}: x\nb{x}: x\nt30{x}: x\n' + chain("t#{x}: t+{a{x}} t+{b{x}}", 30),
            "templates",
        ),
        ('start: T0\nT40: "a"\n' + chain("T#: T+ T+", 40), "terminals expand"),
        ('start: r0\nr500: "a"\n' + chain("r#: r+", 500), "limit of 400"),
        ('start: r0\nr40: "a"  // => a\n' + chain("r#: a# | b#\na#: r+\nb#: r+", 40), "too many chains"),
        ('start: "a" r0\nr40:  // => x\n' + chain("r#: r+ r+", 40), "can match no words"),
        ('start: n\nn: "a"\n | n n  // => ' + " | ".join(f"f{n}($1, $2)" for n in range(800)), "1,000,000"),
        ("start: " + "\n | ".join(f'"w{n}" start?  // => f{n}' for n in range(1001)), "1,000,000"),
        ("//" * (3 << 20), "4 MiB"),
        ('start: "' + "a " * 30_000 + '"', "more tokens than the limit"),
    ],
    ids=short,
)
def test_a_bad_or_vast_grammar_is_refused(grammar, text, cause):
    with pytest.raises(SemparseError, match=cause):
        grammar(text)


def test_a_derivation_may_have_many_children(grammar):
    rules = grammar('start: item+  // => all(*$1)\nitem: "one"  // => x').grammar
    sentence = rules.scan(["one " * 400]).sentences[0]
    assert restrict_to_tree(rules.restrictor, sentence, "(start" + " (item one)" * 400 + ")", {}) is not None
    with pytest.raises(SemparseError, match="400 children"):
        restrict_to_tree(rules.restrictor, sentence, "(start" + " (item)" * 401 + ")", {})


def test_reading_stops_at_the_limit(write):
    assert len(read_text(write("x", "a" * 2**20), 2**20)) == 2**20
    with pytest.raises(SemparseError, match="limit of 1 MiB"):
        read_text(write("x", "a" * (2**20 + 1)), 2**20)


@pytest.mark.parametrize(
    ("name", "place", "value"),
    [
        ("written", "rules productions 0 2", "$9"),
        ("written", "rules productions 0 2", "text($1)"),
        ("written", "rules productions 0 4", 7),
        ("written", "rules productions 0 5", float("nan")),
        ("written", "rules productions 0 5", True),
        ("written", "rules entries", [["a", 1, "b", "c"]]),
        ("written", "rules terminals A", [[], "(", None]),
        ("written", "summary curve", 1),
        ("english", "attachments world", True),
        ("neural", "task labels 1", 2),
        ("tables", "attachments tables language measures 0 1 1", None),
    ],
)
def test_an_edited_model_is_refused_as_it_opens(tmp_path, samples, name, place, value):
    if name == "neural":
        pytest.importorskip("torch")
    with zipfile.ZipFile(MODELS / f"{name}.model") as old, zipfile.ZipFile(tmp_path / "x", "w") as new:
        document = json.loads(old.read("model.json"))
        *keys, last = (int(key) if key.isdigit() else key for key in place.split())
        reduce(getitem, keys, document["model"])[last] = value
        for member in old.namelist():
            new.writestr(member, json.dumps(document) if member == "model.json" else old.read(member))
    with pytest.raises(SemparseError, match="damaged"):
        semparse.load(tmp_path / "x", tables=samples / "library" if name == "tables" else None)


def test_weights_that_would_overflow_are_refused(sums, tmp_path):
    model = semparse.load(sums)
    model.linear.table[:] = 3e38
    model.save(tmp_path / "x")
    with pytest.raises(SemparseError, match="damaged"):
        semparse.load(tmp_path / "x")


def test_a_model_too_large_to_open_is_not_saved(sums, tmp_path, monkeypatch):
    model = semparse.load(sums)
    monkeypatch.setattr(modelfile, "MAX_DOCUMENT_BYTES", 100)
    for action in (lambda: semparse.load(sums), lambda: model.save(tmp_path / "x")):
        with pytest.raises(SemparseError, match="more than the limit"):
            action()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "bad", [b"\xff\xfe", b"one\0", b"one " * 401, b"one" + b" " * 10**6 + b"x"], ids=short
)
def test_a_bad_line_costs_only_that_line(cli, bad):
    result = cli("parse", "-g", "arithmetic-gold", stdin=b"one\n" + bad + b"\ntwo\n")
    assert (result.exit_code, result.stdout) == (0, "1\n\n2\n")
    assert result.stderr.startswith("semparse: line 2: ")
    assert result.stderr.count("\n") == 1
