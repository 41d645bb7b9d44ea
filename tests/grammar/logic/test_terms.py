import itertools

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from semparse import SemparseError
from semparse.grammar.logic.meanings import builder, children_for
from semparse.grammar.logic.printing import Notation, show
from semparse.grammar.logic.reading import read_meanings, read_term
from semparse.grammar.logic.scope import placings, resolved
from semparse.grammar.logic.terms import App, Text

atoms = st.one_of(
    st.sampled_from(["f", "g", "x", "+", "odd name", "7up", "12", "lambda"]),
    st.integers(-99, 99),
    st.just(2.5),
    st.text(max_size=4).map(Text),
)
terms = st.recursive(
    atoms,
    lambda inner: st.builds(App, st.sampled_from("fg+"), st.lists(inner, min_size=1, max_size=3).map(tuple)),
)


@pytest.mark.parametrize(
    "text", ["f(a, g(b))", "f(a)(g(b))", "(f a (g b))", "((f a) (g b))", " f( a,g(b) ) "]
)
def test_every_notation_reads_as_the_same_term(text):
    assert read_term(text) == App("f", ("a", App("g", ("b",))))


@pytest.mark.parametrize("text", [r"\x. f(x)", "λy.f(y)", "(λz (f z))", "(lambda w (f w))"])
def test_every_lambda_reads_as_the_same_term(text):
    assert show(read_term(text)) == r"\x. f(x)"


@given(terms, st.sampled_from(["call", "curried", "sexpr"]), st.sampled_from("'\""))
def test_what_is_printed_reads_back(term, style, quote):
    assert read_term(show(term, Notation(style, quote))) == term


@pytest.mark.parametrize("forms", [["f(a, 'b')"], ["f(a)('b')"], ['(f a "b")'], ["f(a,'b')"]])
def test_a_notation_is_recognised(forms):
    assert show(read_term(forms[0]), Notation.of(forms)) == forms[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("f(a", "not closed"),
        ("f(a))", "closes nothing"),
        ("f('a)", "quote is not closed"),
        ("city(new york)", "in quotes"),
        ("f(a,)", "expected a term"),
        ("f(" * 900, "limit of 400"),
    ],
)
def test_a_malformed_term_names_its_cause(text, cause):
    with pytest.raises(SemparseError, match=cause):
        read_term(text)


# The reference: named variables, renaming at every binder, one leftmost step at a time.
named = st.recursive(
    st.sampled_from("xyzc"),
    lambda inner: (
        st.tuples(st.just("λ"), st.sampled_from("xyz"), inner) | st.tuples(st.just("@"), inner, inner)
    ),
    max_leaves=10,
)
fresh = (f"v{n}" for n in itertools.count())


def substitute(term, name, value):
    if isinstance(term, str):
        return value if term == name else term
    if term[0] == "@":
        return "@", substitute(term[1], name, value), substitute(term[2], name, value)
    new = next(fresh)
    return "λ", new, substitute(substitute(term[2], term[1], new), name, value)


def step(term):
    if isinstance(term, str):
        return None
    kind, first, second = term
    if kind == "@" and first[0] == "λ":
        return substitute(first[2], first[1], second)
    if kind == "@" and (reduced := step(first)):
        return kind, reduced, second
    return (reduced := step(second)) and (kind, first, reduced)


def spell(term):
    if isinstance(term, str):
        return term
    return f"(\\{term[1]}. {spell(term[2])})" if term[0] == "λ" else f"{spell(term[1])}({spell(term[2])})"


@given(named)
def test_reduction_agrees_with_textbook_substitution(term):
    normal = term
    for _ in range(20):
        normal = step(normal) or normal
    assume(step(normal) is None)
    assert read_term(spell(term)) == read_term(spell(normal))


@given(
    st.sampled_from(["$2($1, $3)", "f(*$1, $2, g($3))", "f($1, $1, $2, $3)"]),
    st.lists(terms, min_size=3, max_size=3),
)
def test_a_meaning_run_backwards_gives_children_that_build_the_target(text, children):
    meaning = read_meanings(text)[0]
    children[1] = "h"
    target = builder(meaning)(children)
    found = children_for(meaning, 3, target)
    assert found
    assert all(builder(meaning)(each) == target for each in found)


def test_a_lifted_operator_rises_over_one_call_for_each_mark():
    low, high = read_term("state(has(most^^(rivers)))"), read_term("most(state(has(rivers)))")
    assert resolved(low, ["most^^"]) == high
    assert placings(high, ["most^^"]) == [high, low]
