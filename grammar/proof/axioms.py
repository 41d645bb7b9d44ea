"""What a proof may assume beyond logic: relations between words, and conventions for reading sentences."""

from collections.abc import Callable, Collection, Container, Sequence
from typing import NamedTuple

from ..logic.quantifiers import COMPOUND, LOGICAL, body_of, is_modifier
from ..logic.terms import App, Lam, Term, subterms

IMPLIES, EXCLUDES, CONVENTION = "implies", "excludes", "convention"
SAME_SUBJECTS = "same-subjects"


class Axiom(NamedTuple):
    """`implies dog animal`, `excludes dog cat`, or `convention` and the name of one."""

    relation: str
    first: str
    second: str = ""


def _plurals_are_some(term: App, _: Container[Term]) -> Term:
    """ "The men" are some men, and not every man that there is."""
    return App("at_least", (1, *term.args)) if term.head == "all_the" else term


def _same_subjects(term: App, _: Container[Term]) -> Term:
    """ "A man is not singing" is about the only man in question, so no man is singing."""
    if term.head == "exists" and type(body := body_of(term.args[0])) is App and body.head == "and":
        *restrictors, scope = body.args
    elif term.head in ("at_least", "many"):
        *restrictors, scope = map(body_of, term.args[-2:])
    else:
        return term
    if type(scope) is not App or scope.head != "not":
        return term
    return App("and", (term, App("not", (App("exists", (Lam(App("and", (*restrictors, *scope.args))),)),))))


def _compounds_describe(term: App, _: Container[Term]) -> Term:
    """A "toy car" is a toy."""
    return term.args[0] if term.head == COMPOUND else term


def _loose_attachment(term: App, prepositions: Container[Term]) -> Term:
    """ "In a park" is said of the whole scene, whichever word it follows."""
    if term.head not in prepositions or len(term.args) != 2 or type(term.args[1]) is App:
        return term
    place = App(term.head, term.args[1:])
    return App("and", (term.args[0], place)) if is_modifier(term) else place


CONVENTIONS: dict[str, Callable[[App, Container[Term]], Term]] = {
    "plurals-are-some": _plurals_are_some,
    SAME_SUBJECTS: _same_subjects,
    "compounds-describe": _compounds_describe,
    "loose-attachment": _loose_attachment,
}
"""Looser ways of reading, which suit descriptions of one scene. None is valid in general."""


def by_conventions(
    sentences: Sequence[Sequence[Term]], axioms: Collection[Axiom]
) -> Sequence[Sequence[Term]]:
    """Each sentence's readings, rewritten. Readings that become the same are merged."""
    rules = [rule for name, rule in CONVENTIONS.items() if Axiom(CONVENTION, name) in axioms]
    if not rules:
        return sentences
    calls = [
        part for readings in sentences for term in readings for part in subterms(term) if type(part) is App
    ]
    prepositions = {call.head for call in calls if is_modifier(call) and len(call.args) == 2}

    def rewrite(term: Term) -> Term:
        if type(term) is App:
            term = App(term.head, tuple(map(rewrite, term.args)))
            for rule in rules:
                term = rule(term, prepositions) if type(term) is App else term
            return term
        return Lam(rewrite(term.body)) if type(term) is Lam else term

    *premises, hypothesis = [tuple(dict.fromkeys(map(rewrite, readings))) for readings in sentences]
    if Axiom(CONVENTION, SAME_SUBJECTS) in axioms:
        # Of one scene, "a man is sitting" denies that a man is standing, though it could be another man.
        said = words_of([hypothesis])
        others = {call.head for call in calls} - said
        for _, *pair in sorted(axiom for axiom in axioms if axiom.relation == EXCLUDES):
            for word, opposite in (pair, pair[::-1]):
                if word in said and opposite in others:
                    hypothesis = tuple(
                        App("and", (term, App("not", (_swapped(term, word, opposite),))))
                        for term in hypothesis
                    )
    return [*premises, hypothesis]


def words_of(sentences: Sequence[Sequence[Term]]) -> set[str]:
    """The predicates and modifiers in some sentences' readings."""
    parts = (part for readings in sentences for term in readings for part in subterms(term))
    return {str(part.head) for part in parts if type(part) is App} - LOGICAL - {COMPOUND}


def _swapped(term: Term, word: str, other: str) -> Term:
    if type(term) is App:
        return App(
            other if term.head == word else term.head, tuple(_swapped(arg, word, other) for arg in term.args)
        )
    return Lam(_swapped(term.body, word, other)) if type(term) is Lam else term
