import re

import pytest

import semparse
from semparse.learn.sampling import sample

SHOP = r"""
%import numbers (number)
start: "please"? command "?"?            // => $2
command: "order" number item             // => order($2, $3)
       | "track" CODE                    // => track($2)
       | "note" words                    // => note($2)
       | "call" ENTITY                   // => call($2)
       | "打开" "灯"                      // => lamp
       | command "and" "then" command    // => both($1, $4)
item: "Red Tea"                          // => 'tea'
    | "coffee"                           // => coffee
words: _ANY+                             // => text($1)
CODE: /(?:[A-F]{2}|zz)\d{3}/
_ANY: /\S+/
%declare ENTITY
"""


@pytest.fixture
def shop(grammar, write):
    return grammar(SHOP, lexicon=write("people.tsv", "Mary Ann\tperson('mary')\n"))


def test_samples_are_distinct_short_and_parse_to_their_forms(shop):
    pairs = list(sample(shop, 150, 0))
    assert len(dict(pairs)) == 150
    assert [shop.parse(text).logical_form for text, _ in pairs] == [form for _, form in pairs]
    assert max(len(text.split()) for text, _ in pairs) < 20
    assert {form.split("(")[0] for _, form in pairs} == {"order", "track", "note", "call", "lamp", "both"}
    texts = "\n".join(dict(pairs))
    assert all(
        re.search(each, texts) for each in ["Mary Ann", "Red Tea", "打开灯", r"order \d", "order [a-z]"]
    )


def test_a_copy_never_swallows_the_words_of_another_rule(shop):
    assert not [form for _, form in sample(shop, 150, 1) if re.search(r"note\('[^']*(then|\?)", form)]


def test_the_seed_decides_the_samples(shop):
    assert list(sample(shop, 5, 3)) == list(sample(shop, 20, 3))[:5] != list(sample(shop, 5, 4))


def test_a_finite_grammar_gives_all_that_it_has(grammar):
    parser = grammar('start: ("a" | "b" | "c") ("x" | "y") "z"?')
    assert len(list(sample(parser, 100, 0))) == 12


def test_recursion_goes_deeper_when_short_sentences_run_out(grammar):
    assert len(list(sample(grammar('start: "a" start | "b"'), 25, 0))) == 25


def test_a_model_fills_wildcards_with_the_words_that_it_learned(home):
    pairs = list(sample(home, 40, 0))
    assert len(pairs) == 40
    known = set(home.linear.vocabulary.values["word"])
    assert sum(known.issuperset(text.split()) for text, _ in pairs) >= 25


def test_a_grammar_with_no_words_is_refused():
    with pytest.raises(semparse.SemparseError, match="only wildcards"):
        next(sample(semparse.load_grammar("scan"), 1, 0))
