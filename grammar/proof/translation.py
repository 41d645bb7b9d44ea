"""Translate formulas to first-order SMT-LIB. Each step is sound, so a proof here is a proof of the original.

A modified verb is a predicate of its own that implies the plain one. A modal or an attitude quantifies over
possible worlds. A determiner with no first-order definition compares the sizes of sets, of which the solver
knows only that a subset is no larger, and what the smallest sizes mean.
"""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import permutations
from typing import NamedTuple

from ..errors import SemparseError
from ..logic.printing import show
from ..logic.quantifiers import (
    BINDERS,
    CONNECTIVES,
    LARGEST_SPELLED,
    LOGICAL,
    NONVERIDICAL,
    NUMERALS,
    POSSIBILITIES,
    QUESTIONS,
    at_least,
    body_of,
    bounds,
    first_order,
    is_modal,
    layers,
    spread,
)
from ..logic.reduction import apply
from ..logic.terms import App, Lam, Term, Var
from .axioms import EXCLUDES, IMPLIES

ACTUAL = "w0"
_VARIABLE = re.compile(r"\b[xw][1-9]\d*")


class Predicate(NamedTuple):
    words: tuple[str, ...]
    """A word, and then its modifiers from the inside out."""
    arities: tuple[int, ...]
    """How many individuals each word brings."""


class Scope(NamedTuple):
    individuals: int = 0
    worlds: int = 0
    """How many variables of each sort are bound. The innermost world is the one of evaluation."""


class Translation:
    """Collects the symbols of the formulas that it is given. They are numbered, so no word reaches the solver."""

    def __init__(self, modal: bool) -> None:
        self.modal = modal
        """Whether predicates take a world."""
        self.predicates: dict[Predicate, str] = {}
        self.individuals: dict[Term, str] = {}
        self.others: dict[tuple[str, str], str] = {}
        """Accessibility relations and thresholds, by their signature and what they are for."""
        self.sets: dict[str, tuple[int, list[str]]] = {}
        """The sets whose size matters, by their condition on `member`: a number, and their free variables."""
        self.unique: dict[str, None] = {}
        """What "the" presupposes."""
        self.largest = 2

    def formula(self, term: Term, scope: Scope = Scope()) -> str:  # noqa: B008
        if term == "true":
            return "true"
        if type(term) is not App or type(term.head) is not str or term.head in QUESTIONS:
            raise SemparseError(f"{show(term, bound=('x',) * scope.individuals)} is not a statement")
        head, args = term.head, term.args
        if head in CONNECTIVES:
            return f"({'=>' if head == 'implies' else head} {' '.join(self.formula(a, scope) for a in args)})"
        if head in BINDERS:
            inner = scope._replace(individuals=scope.individuals + 1)
            return f"({head} ((x{inner.individuals} E)) {self.formula(body_of(args[0]), inner)})"
        if head == "eq":
            return f"(= {' '.join(self.individual(arg, scope) for arg in args)})"
        if head in LOGICAL:
            return self.determiner(term, scope)
        if is_modal(term):
            return self.elsewhere(term, scope)
        if (parts := spread(term)) != term:
            return self.formula(parts, scope)
        return "true" if head == "somebody" else self.atom(term, scope)

    def individual(self, term: Term, scope: Scope) -> str:
        if type(term) is Var:
            return f"x{scope.individuals - term.depth}"
        return self.individuals.setdefault(term, f"c{len(self.individuals)}")

    def atom(self, term: App, scope: Scope) -> str:
        words, groups = zip(*layers(term), strict=True)
        name = self.predicates.setdefault(
            Predicate(words, tuple(map(len, groups))), f"p{len(self.predicates)}"
        )
        return self.call(name, [self.individual(arg, scope) for group in groups for arg in group], scope)

    def call(self, name: str, args: Sequence[str], scope: Scope) -> str:
        args = [*args, *[f"w{scope.worlds}"] * self.modal]
        return f"({name} {' '.join(args)})" if args else name

    def other(self, signature: str, purpose: str) -> str:
        return self.others.setdefault((signature, purpose), f"r{len(self.others)}")

    def elsewhere(self, term: App, scope: Scope) -> str:
        *holders, content = term.args
        inner = scope._replace(worlds=scope.worlds + 1)
        world = f"w{inner.worlds}"
        name = self.other(f"({'E ' * len(holders)}W W) Bool", str(term.head))
        reached = self.call(name, [*(self.individual(holder, scope) for holder in holders), world], scope)
        binder, connective = ("exists", "and") if term.head in POSSIBILITIES else ("forall", "=>")
        return f"({binder} (({world} W)) ({connective} {reached} {self.formula(content, inner)}))"

    def determiner(self, term: App, scope: Scope) -> str:
        head, (*number, restrictor, predicate) = term.head, term.args
        if head == "the":
            same = self.formula(App("not", (apply(at_least(2), (restrictor, Lam("true"))),)), scope)
            if not _free(same):
                self.unique[same] = None
            return self.formula(apply(at_least(1), term.args), scope)
        least, limit = bounds(head, number[0]) if head in NUMERALS else (0, None)
        if head == "all_the" or (head in NUMERALS and max(least, (limit or 1) - 1) <= LARGEST_SPELLED):
            self.largest = max(self.largest, least, limit or 0)
            return self.formula(first_order(term, deep=False), scope)
        inside, condition = body_of(restrictor), body_of(predicate)
        size = self.size(App("and", (inside, condition)), scope)
        if head == "most":
            return f"(> {size} {self.size(App('and', (inside, App('not', (condition,)))), scope)})"
        if head == "many":  # How many are many depends on what they are.
            return f"(> {size} (+ 1 (abs {self.other('() Int', repr(restrictor))})))"
        if head == "few":
            return f"(<= {size} (+ 1 (abs {self.other('() Int', 'few')})))"
        return f"(and (>= {size} {least}) {'true' if limit is None else f'(< {size} {limit})'})"

    def size(self, condition: Term, scope: Scope) -> str:
        inner = scope._replace(individuals=scope.individuals + 1)
        text = re.sub(rf"\bx{inner.individuals}\b", "member", self.formula(condition, inner))
        number, free = self.sets.setdefault(text, (len(self.sets), _free(text)))
        return _applied(f"size{number}", free)

    def declarations(self, fixed: Mapping[Predicate, bool]) -> Iterator[str]:
        """The `fixed` predicates hold of everything, or of nothing."""
        yield f"(declare-sort E 0) (declare-sort W 0) (declare-const {ACTUAL} W)"
        yield from (f"(declare-const {name} E)" for name in self.individuals.values())
        for predicate, name in self.predicates.items():
            variables = [f"x{place}" for place in range(sum(predicate.arities))] + ["w"] * self.modal
            if predicate in fixed:
                yield f"(define-fun {name} ({_typed(variables)}) Bool {str(fixed[predicate]).lower()})"
            else:
                yield f"(declare-fun {name} ({' '.join(map(_sort, variables))}) Bool)"
        yield from (f"(declare-fun {name} {signature})" for (signature, _), name in self.others.items())
        for _, (number, free) in self.sets.items():
            yield f"(declare-fun size{number} ({' '.join(map(_sort, free))}) Int)"
        for text, (number, free) in self.sets.items():
            yield f"(define-fun in{number} ({_typed([*free, 'member'])}) Bool {text})"

    def postulates(self, axioms: Container[tuple[str, str, str]]) -> Iterator[str]:
        """What holds of the symbols by their meaning, given these relations between words."""
        for (first, name), (second, other) in permutations(self.predicates.items(), 2):
            for relation in (IMPLIES, EXCLUDES):
                if _related(first, second, relation, axioms):
                    own = [f"x{place + 1}" for place in range(sum(first.arities))]
                    kept = own[: second.arities[0]] + own[first.arities[0] :][: sum(second.arities[1:])]
                    result = self.call(other, kept, Scope(0, 1))
                    result = result if relation == IMPLIES else f"(not {result})"
                    yield _closed(f"(=> {self.call(name, own, Scope(0, 1))} {result})")
        for term, constant in self.individuals.items():  # "Milk", as a name, is milk.
            if kind := self.predicates.get(Predicate((str(term),), (1,))):
                yield self.call(kind, [constant], Scope())
        yield from self.size_postulates()

    def size_postulates(self) -> Iterator[str]:
        for number, free in self.sets.values():
            size = _applied(f"size{number}", free)
            yield _closed(f"(>= {size} 0)")
            for count in range(1, self.largest + 1):
                members = [f"y{place}" for place in range(count)]
                parts = [_applied(f"in{number}", [*free, member]) for member in members]
                found = f"(exists ({_typed(members)}) (and (distinct {' '.join(members)}) {' '.join(parts)}))"
                yield _closed(f"(= (>= {size} {count}) {found})")
        for (first, free), (second, other) in permutations(self.sets.values(), 2):
            other = [f"{variable}000" for variable in other]
            inside = f"(=> {_applied(f'in{first}', [*free, 'y'])} {_applied(f'in{second}', [*other, 'y'])})"
            sizes = f"(<= {_applied(f'size{first}', free)} {_applied(f'size{second}', other)})"
            yield _closed(f"(=> (forall ((y E)) {inside}) {sizes})")

    def assumptions(self) -> list[str]:
        """What a speaker takes for granted unless it is contradicted: that "the" and each name pick out one thing."""
        names = list(self.individuals.values())
        return [*self.unique, *([f"(distinct {' '.join(names)})"] if names[1:] else [])]


def _related(
    first: Predicate, second: Predicate, relation: str, axioms: Container[tuple[str, str, str]]
) -> bool:
    """Whether `first` implies (or excludes) `second`, which may lack its last objects and outer modifiers."""
    kept = len(second.words)
    if second.arities[0] > first.arities[0] or second.arities[1:] != first.arities[1:kept]:
        return False
    if not NONVERIDICAL.isdisjoint(first.words[kept:]):
        return False
    differing = [pair for pair in zip(first.words, second.words, strict=False) if pair[0] != pair[1]]
    if relation == IMPLIES:
        return all((IMPLIES, *pair) in axioms for pair in differing)
    return len(differing) == 1 and (EXCLUDES, *differing[0]) in axioms


def _free(text: str) -> list[str]:
    bound = set(re.findall(r"\((\w+) [EW]\)", text))
    return sorted(set(_VARIABLE.findall(text)) - bound)


def _sort(variable: str) -> str:
    return "W" if variable[0] == "w" else "E"


def _typed(variables: Sequence[str]) -> str:
    return " ".join(f"({variable} {_sort(variable)})" for variable in variables)


def _applied(name: str, args: Sequence[str]) -> str:
    return f"({name} {' '.join(args)})" if args else name


def _closed(text: str) -> str:
    return f"(forall ({_typed(free)}) {text})" if (free := _free(text)) else text
