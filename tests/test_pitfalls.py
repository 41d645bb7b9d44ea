"""Faults that tools of this kind have shipped, a test for each."""

import json
import os
import subprocess
import sys
import zipfile

import pytest

import semparse
from semparse import SemparseError
from semparse.data.examples import read_examples
from semparse.grammar.domains import bundled_grammars
from semparse.grammar.logic.printing import show
from semparse.grammar.logic.reading import read_term
from semparse.grammar.syntax.tokens import words


@pytest.fixture(scope="module")
def gold():
    return semparse.load_grammar("arithmetic-gold")


def test_no_variable_is_captured():
    assert show(read_term(r"(\p. \y. likes(p, y))(y)")) == r"\x. likes(y, x)"


def test_alpha_variants_are_one_meaning(grammar):
    parser = grammar('start: a | b\na: "red"  // => \\a. red(a)\nb: "red"  // => \\b. red(b)')
    assert not parser.parse("red", k=5).alternatives
    assert (
        parser.evaluate([{"utterance": "red", "logical_form": r"\c. red(c)"}])["logical_form_accuracy"] == 1
    )


def test_lifting_does_not_change_the_meaning():
    best = semparse.load_grammar("arithmetic-lifted").parse("minus three", k=100)
    assert sorted(each.logical_form for each in [best, *best.alternatives]) == [
        f"neg({n})" for n in range(1, 10)
    ]


def test_endless_reduction_names_the_rule(grammar):
    with pytest.raises(SemparseError, match="line 2: reducing the meaning does not end"):
        grammar('start: loop\nloop: "a"  // => (\\x. x(x))(\\x. x(x))')
    parser = grammar('start: half half  // => $1($2)\nhalf: "a"  // => \\x. x(x)')
    assert "line 1: in the rule for start" in parser.parse("a a").error


def test_a_unary_cycle_ends_with_the_meaning_once(grammar):
    best = grammar('start: set\nset.5: item\nitem.5: set\n | "oslo"  // => oslo').parse("oslo", k=5)
    assert (best.logical_form, list(best.alternatives)) == ("oslo", [])


def test_extraction_is_not_exponential(gold):
    best = gold.parse(" plus ".join(["one"] * 40), k=5)
    assert [each.denotation for each in [best, *best.alternatives]] == [40] * 5


def test_many_lifted_routes_to_one_form_merge(grammar):
    parser = grammar(
        'start: n\nn: "one" // => 1\n | s n // => $1($2)\n | s q // => $2($1)\n'
        'q: n // => \\f. f($1)\ns: "minus" // => neg'
    )
    assert not parser.parse("minus " * 60 + "one", k=2).alternatives


def test_deep_nesting_gives_a_result_or_the_limit(gold):
    assert gold.parse("minus " * 399 + "one").denotation == -1
    assert "the limit is 400" in gold.parse("minus " * 1500 + "one").error


def test_ties_and_model_bytes_do_not_depend_on_the_process(samples, tmp_path):
    rows = (samples / "home-train.tsv").read_text().splitlines()[:60]
    (tmp_path / "few.tsv").write_text("\n".join(rows))
    seen = set()
    for seed in "12":
        command, environment = [sys.executable, "-m", "semparse.cli"], os.environ | {"PYTHONHASHSEED": seed}
        subprocess.run([*command, "train", "few.tsv"], env=environment, cwd=tmp_path, check=True)
        ranking = subprocess.check_output(
            [*command, "parse", "-g", "arithmetic", "-k", "9", "one plus two"], env=environment
        )
        seen.add((ranking, (tmp_path / "few.model").read_bytes()))
    assert len(seen) == 1


def test_the_order_of_rules_does_not_matter(grammar):
    blocks = bundled_grammars()["arithmetic"].read_text().split("\n\n")
    first, second = (
        grammar("\n\n".join(order)).parse("two plus three times four", k=20)
        for order in (blocks, blocks[::-1])
    )
    assert [each.derivation for each in [first, *first.alternatives]] == [
        each.derivation for each in [second, *second.alternatives]
    ]


def test_a_fragment_is_no_parse_and_says_where_it_stopped(gold):
    assert gold.parse("two plus").error == "no parse: more is expected after the last word, 'plus'"
    assert gold.parse("two plus minus times one").error == "no parse: stopped at word 4, 'times'"


def test_words_glued_together_do_not_match(gold):
    assert gold.parse("twoplusone").error == "no parse: unknown word 'twoplusone'"


def test_case_and_punctuation_do_not_matter(gold):
    assert gold.parse("Two plus TWO?").logical_form == gold.parse("two plus two").logical_form == "+(2, 2)"


def test_brackets_and_signs_are_never_dropped(gold, grammar):
    assert gold.parse("two times (two plus two)").error
    assert grammar("start: /\\d+/").parse("-3").error


def test_typographic_marks_give_the_same_tokens():
    assert words("who’s there") == words("who's there") == ("who", "s", "there")


def test_scripts_without_spaces(grammar):
    assert (
        grammar('start: "打开" thing  // => on($2)\nthing: "灯"  // => lamp').parse("打开灯").logical_form
        == "on(lamp)"
    )


def test_vowel_signs_stay_in_their_words():
    assert words("बत्ती जलाओ।") == ("बत्ती", "जलाओ")


@pytest.mark.parametrize(
    ("text", "value"),
    [("12,500", 12500), ("two point two five million", 2250000), ("minus four thousand six", -4006)],
)
def test_numbers_are_neither_split_nor_mis_scoped(grammar, text, value):
    best = grammar("%import numbers.number\nstart: number").parse(text, k=3)
    assert (best.denotation, list(best.alternatives)) == (value, [])


def test_no_overflow(gold):
    assert gold.parse(" times ".join(["nine"] * 10)).denotation == 3486784401
    assert gold.parse(" times ".join(["nine"] * 30)).denotation == 9**30


def test_a_candidate_that_fails_to_execute_loses(grammar):
    rules = 'start: risky | safe\nrisky.9: "odd"  // => /(1, 0)\nsafe: "odd"  // => /(1, 2)'
    assert grammar(rules, executor="arithmetic").parse("odd").denotation == 0.5


def test_copied_text_is_as_typed(grammar, home):
    parser = grammar('start: "put" _ANY+ "in basket"  // => put(text($2))\n_ANY: /\\S+/')
    assert parser.parse("put Tin Foil (2m) in basket").logical_form == "put('Tin Foil (2m)')"
    assert home.parse("add Tin Foil (2m) to the shopping list").logical_form == "buy('Tin Foil (2m)')"


@pytest.mark.parametrize("text", ["water my ferns", "what is the capital of France", "zxq blorp"])
def test_nonsense_gets_no_parse(home, text):
    assert "outside the model's domain" in home.parse(text).error


def test_training_that_cannot_learn_says_so(cli, write):
    bad = "two plus two\t+(2, 20)\ntwo over two\t/(2, 2)\n"
    some = cli("train", write("some.tsv", "one plus one\t+(1, 1)\n" + bad), "-g", "arithmetic")
    assert some.exit_code == 0
    assert "2 of 3 examples are unreachable" in some.stderr
    assert "line 2: two plus two: no rule or lexicon phrase gives 20" in some.stderr
    assert "line 3: two over two: no parse: unknown word 'over'" in some.stderr
    none = cli("train", write("none.tsv", bad), "-g", "arithmetic")
    assert none.exit_code == 2
    assert "reaches none of the 2 examples" in none.stderr


def test_the_column_that_was_asked_for_is_learned(cli, write):
    data = write("both.tsv", "utterance\tlogical_form\tdenotation\none\t1\t7\n")
    for column, answer in (("logical-form", "1\n"), ("denotation", "7\n")):
        assert (
            f"from their {column.replace('-', ' ')}s"
            in cli("train", data, "-g", "arithmetic", "--from", column).stderr
        )
        assert cli("parse", "-m", "both.model", "one").stdout == answer


def test_a_right_answer_for_the_wrong_reason_shows(gold):
    figures = gold.evaluate(
        [{"utterance": "one plus two plus three", "logical_form": "+(1, +(2, 3))", "denotation": 6}]
    )
    assert (figures["logical_form_accuracy"], figures["denotation_accuracy"]) == (0, 1)


def test_a_quote_does_not_swallow_rows(write):
    rows = read_examples(
        write("quotes.tsv", 'utterance\tdenotation\n"never closed\t1\n"say ""hi"""\t2\nlast\t3\n')
    ).rows
    assert [row.utterance for row in rows] == ['"never closed', 'say "hi"', "last"]


def test_a_model_from_a_newer_version_names_both_versions(cli, sums):
    with zipfile.ZipFile(sums) as old, zipfile.ZipFile("new.model", "w") as new:
        new.writestr("model.json", json.dumps(json.loads(old.read("model.json")) | {"format": 99}))
    result = cli("parse", "-m", "new.model", "one")
    assert result.exit_code == 2
    assert result.stderr.count("\n") == 1
    assert all(part in result.stderr for part in ("format 99", "up to format 1", "upgrade semparse"))
