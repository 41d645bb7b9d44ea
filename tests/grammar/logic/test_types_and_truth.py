"""Random typed terms and worlds, against a direct interpreter and against `nltk.sem`."""

from random import Random

import pytest
from nltk import sem

from semparse import SemparseError
from semparse.grammar.domains.english.world import World
from semparse.grammar.logic.formulas import show_formula
from semparse.grammar.logic.reading import read_term
from semparse.grammar.logic.reduction import normalize
from semparse.grammar.logic.terms import App, Lam, Var
from semparse.grammar.logic.types import Inference, TypeMismatch, read_type, show_type

NAMES = ["ann", "bob", "cal"]
SIGNATURE = {
    name: read_type(kind)
    for names, kind in [
        ("ann bob cal", "e"),
        ("cat red", "e -> t"),
        ("see eq", "e -> e -> t"),
        ("not", "t -> t"),
        ("and or implies", "t -> t -> t"),
        ("forall exists", "(e -> t) -> t"),
        ("the all_the", "(e -> t) -> (e -> t) -> t"),
        ("at_least at_most exactly", "n -> (e -> t) -> (e -> t) -> t"),
    ]
    for name in names.split()
}
ARGUMENTS = list(map(read_type, ["e", "t", "e -> t", "(e -> t) -> t", "e -> e -> t"]))


def random_term(random, kind, depth, bound=()):
    """A term of this type, full of redexes."""
    if kind == "n":
        return random.randrange(4)
    if depth > 0 and random.random() < 0.3:
        argument = random.choice(ARGUMENTS)
        function = Lam(random_term(random, kind, depth - 1, (argument, *bound)))
        return App(function, (random_term(random, argument, depth - 1, bound),))
    if isinstance(kind, tuple):
        return Lam(random_term(random, kind[1], depth, (kind[0], *bound)))
    heads = []
    for head, rest in [*SIGNATURE.items(), *3 * [(Var(place), each) for place, each in enumerate(bound)]]:
        wanted = []
        while isinstance(rest, tuple):
            wanted.append(rest[0])
            rest = rest[1]
        if rest == kind and (depth > 0 or set(wanted) <= {"e"}):
            heads.append((head, wanted))
    head, wanted = random.choice(heads)
    return (
        App(head, tuple(random_term(random, each, depth - 1, bound) for each in wanted)) if wanted else head
    )


def random_relations(random):
    singles, pairs = [(name,) for name in NAMES], [(first, second) for first in NAMES for second in NAMES]
    rows = {"cat": singles, "red": singles, "see": pairs}
    return {name: {row for row in each if random.random() < 0.5} for name, each in rows.items()}


def world_of(relations):
    facts = [(name, *row) for name, rows in relations.items() for row in rows]
    return World([*facts, *(("thing", name) for name in NAMES)])


def interpret(term, relations, values=()):
    """The textbook semantics, with no reduction: a lambda is a Python function."""
    if type(term) is Var:
        return values[term.depth]
    if type(term) is Lam:
        return lambda value: interpret(term.body, relations, (value, *values))
    if type(term) is App:
        result = interpret(term.head, relations, values)
        for arg in term.args:
            result = result(interpret(arg, relations, values))
        return result

    def count(restrictor, scope=bool):
        return sum(restrictor(name) and scope(name) for name in NAMES)

    return {
        "cat": lambda x: (x,) in relations["cat"],
        "red": lambda x: (x,) in relations["red"],
        "see": lambda x: lambda y: (x, y) in relations["see"],
        "eq": lambda x: lambda y: x == y,
        "not": lambda p: not p,
        "and": lambda p: lambda q: p and q,
        "or": lambda p: lambda q: p or q,
        "implies": lambda p: lambda q: q or not p,
        "forall": lambda p: all(map(p, NAMES)),
        "exists": lambda p: any(map(p, NAMES)),
        "the": lambda n: lambda p: count(n) == count(n, p) == 1,
        "all_the": lambda n: lambda p: count(n) == count(n, p) > 0,
        "at_least": lambda k: lambda n: lambda p: count(n, p) >= k,
        "at_most": lambda k: lambda n: lambda p: count(n, p) <= k,
        "exactly": lambda k: lambda n: lambda p: count(n, p) == k,
    }.get(term, term)


def has_type(term, kind):
    inference = Inference()
    return inference.unify(inference.infer(term, SIGNATURE.__getitem__), kind)


def test_reduction_preserves_types():
    random, reduced = Random(0), 0
    for _ in range(200):
        term = random_term(random, kind := random.choice(ARGUMENTS[1:]), 3)
        assert has_type(term, kind) and has_type(normalize(term), kind)
        assert not has_type(normalize(term), "e")
        reduced += normalize(term) != term
    assert reduced > 100


def test_reduction_preserves_truth():
    random, seen = Random(1), []
    for _ in range(300):
        term, relations = random_term(random, "t", 4), random_relations(random)
        seen.append(want := interpret(term, relations))
        assert interpret(normalize(term), relations) == want
        assert world_of(relations).execute(normalize(term)) == want
    assert 50 < sum(seen) < 250


def test_truth_values_agree_with_nltk():
    random, seen = Random(2), []
    for _ in range(200):
        term, relations = normalize(random_term(random, "t", 2)), random_relations(random)
        valuation = sem.Valuation([*relations.items(), *zip(NAMES, NAMES, strict=True)])
        model, formula = (
            sem.Model(set(NAMES), valuation),
            sem.Expression.fromstring(show_formula(term, "nltk")),
        )
        seen.append(want := model.satisfy(formula, sem.Assignment(set(NAMES))))
        assert world_of(relations).execute(term) == want, show_formula(term, "nltk")
    assert 40 < sum(seen) < 160


def test_inference_finds_the_most_general_type():
    inference = Inference()
    found = inference.infer(read_term(r"\x p. p(x)"), SIGNATURE.__getitem__)
    assert show_type(inference.resolve(found)) == "'a -> ('a -> 'b) -> 'b"


@pytest.mark.parametrize("text", [r"\x. x(x)", "cat(red)", "not(ann)", "see(ann, bob, cal)"])
def test_ill_typed_terms_are_refused(text):
    with pytest.raises(TypeMismatch):
        Inference().infer(read_term(text), SIGNATURE.__getitem__)


def test_types_read_in_both_notations():
    assert read_type("<<e, t>, t>") == read_type("(e → t) -> t") == (("e", "t"), "t")


@pytest.mark.parametrize("text", ["", "e ->", "(e -> t", "entity", "<e t>", "e t"])
def test_malformed_types_are_refused(text):
    with pytest.raises(SemparseError, match="expected"):
        read_type(text)


@pytest.mark.parametrize(
    ("style", "want"),
    [
        ("unicode", "∀x.(big_cat(x) → ¬(x = b))"),
        ("latex", r"\forall x.(\mathit{big\_cat}(x) \rightarrow \lnot (x = \mathit{b}))"),
        ("nltk", "all x.(big_cat(x) -> -(x = b_))"),
    ],
)
def test_formula_notations(style, want):
    assert show_formula(read_term(r"forall(\x. implies(big_cat(x), not(eq(x, b))))"), style) == want
