"""Truth in a finite model."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from ...executor import Executor
from ...logic.quantifiers import (
    COMPOUND,
    LOGICAL,
    NONVERIDICAL,
    NUMERALS,
    body_of,
    bounds,
    is_modal,
    is_modifier,
    layers,
    spread,
)
from ...logic.terms import App, Lam, Term, Text, Var, subterms
from ...syntax.wordclasses import constant_for, readings

Fact = tuple[str, ...]
"""A predicate and its arguments."""
Assignment = tuple[str, ...]
"""The individual for each bound variable, innermost first."""
Formula = Callable[[Assignment], Any]

MAX_STEPS = 5_000_000
"""How many individuals the quantifiers of one formula may try."""
FEW = 2
_DETERMINERS: dict[Term, Callable[[int, int], bool]] = {
    # From the size of the restrictor, and how many of its members are in the scope.
    "the": lambda size, count: size == count == 1,
    "all_the": lambda size, count: size == count > 0,
    "most": lambda size, count: 2 * count > size,
    "many": lambda size, count: 2 * count >= size and count > 1,
    "few": lambda size, count: count <= FEW,
}
_TRUTH_VALUES = {"true": True, "yes": True, "false": False, "no": False}


class World(Executor):
    """What no fact states is false. A formula is compiled to closures, then run."""

    def __init__(self, facts: Iterable[Sequence[str]]) -> None:
        super().__init__()
        self.facts: list[Fact] = [tuple(fact) for fact in facts]
        self.spellings = {constant_for(name): name for fact in reversed(self.facts) for name in fact[1:]}
        """Each individual's name as the facts first give it."""
        self.individuals = sorted(self.spellings)
        self.relations: dict[str, set[tuple[str, ...]]] = {}
        for predicate, *names in self.facts:
            rows = self.relations.setdefault(constant_for(predicate), set())
            rows.update([tuple(map(constant_for, names))] if names else [])
        self.extensions: dict[tuple[str, int], set[tuple[str, ...]]] = {}
        self.steps = 0

    @cached_property
    def stated_as(self) -> dict[str, list[str]]:
        """The world's predicates for each lemma: facts may say `likes` or `lives in`."""
        found: dict[str, list[str]] = {}
        for name in self.relations:
            first, mark, rest = name.partition("_")
            for lemma in {first, *(lemma for _, lemma in readings(first))}:
                found.setdefault(lemma + mark + rest, []).append(name)
        return found

    def names_for(self, predicate: str) -> list[str]:
        if predicate in self.relations:
            return [predicate]
        return self.stated_as.get("person" if predicate == "somebody" else predicate, [])

    def extension(self, predicate: str, arity: int) -> set[tuple[str, ...]]:
        """A fact also holds without its last arguments: who eats an apple, eats."""
        if (predicate, arity) not in self.extensions:
            rows = [row for name in self.names_for(predicate) for row in self.relations[name]]
            if rows and arity > (most := max(map(len, rows))):
                raise ValueError(f"the world's {predicate} takes {most} argument(s), not {arity}")
            if predicate == "somebody" and not rows:
                rows = [(individual,) for individual in self.individuals]
            self.extensions[predicate, arity] = {row[:arity] for row in rows if len(row) >= arity}
        return self.extensions[predicate, arity]

    def execute(self, term: Term, known: dict[Term, Any] | None = None) -> Any:
        self.steps = 0
        if type(term) is App and term.head in ("which", "how_many") and len(term.args) == 1:
            members = list(self.members(term.args[0])(()))
            return len(members) if term.head == "how_many" else {self.spellings[each] for each in members}
        return self.formula(term)(())

    def individual(self, term: Term) -> Formula:
        if type(term) is Var:
            depth = term.depth
            return lambda assignment: assignment[depth]
        if not isinstance(term, str | int | Text):
            raise ValueError("one world cannot settle what is possible, wanted or believed")
        if (name := constant_for(str(term.value if type(term) is Text else term))) not in self.spellings:
            raise LookupError(f"the world has no individual named {name}")
        return lambda _: name

    def members(self, term: Term) -> Callable[[Assignment], Iterator[str]]:
        holds = self.formula(body_of(term))

        def members(assignment: Assignment) -> Iterator[str]:
            self.steps += len(self.individuals)
            if self.steps > MAX_STEPS:
                raise OverflowError(f"the quantifiers need more than the limit of {MAX_STEPS:,} steps")
            return (each for each in self.individuals if holds((each, *assignment)))

        return members

    def formula(self, term: Term) -> Formula:
        if term == "true":
            return lambda _: True
        if type(term) is not App or type(term.head) is not str:
            raise TypeError("the form is not a formula")
        head, args = term.head, term.args
        if head in ("and", "or"):
            parts, combine = list(map(self.formula, args)), all if head == "and" else any
            return lambda assignment: combine(part(assignment) for part in parts)
        if head == "implies":
            condition, result = map(self.formula, args)
            return lambda assignment: not condition(assignment) or result(assignment)
        if head == "not":
            (inner,) = map(self.formula, args)
            return lambda assignment: not inner(assignment)
        if head == "eq":
            first, second = map(self.individual, args)
            return lambda assignment: first(assignment) == second(assignment)
        if head in LOGICAL:
            return self.quantified(head, args)
        return self.modified(term) if is_modifier(term) else self.atom(head, args)

    def quantified(self, head: str, args: Sequence[Term]) -> Formula:
        if head in ("exists", "forall"):
            (scope,) = args
            if head == "forall":
                scope = Lam(App("not", (body_of(scope),)))
            witnesses = self.members(scope)
            return lambda assignment: any(witnesses(assignment)) == (head == "exists")
        *number, restrictor, scope = args
        members, holds = self.members(restrictor), self.formula(body_of(scope))
        if head in NUMERALS:
            least, limit = bounds(head, number[0])

        def test(assignment: Assignment) -> bool:
            values = [holds((each, *assignment)) for each in members(assignment)]
            if head in NUMERALS:
                return least <= sum(values) and (limit is None or sum(values) < limit)
            return _DETERMINERS[head](len(values), sum(values))

        return test

    def atom(self, predicate: str, args: Sequence[Term]) -> Formula:
        parts, rows = list(map(self.individual, args)), self.extension(predicate, len(args))
        return lambda assignment: tuple([part(assignment) for part in parts]) in rows

    def modified(self, term: App) -> Formula:
        """`in(live(x), y)` is the fact `live_in x y`; in a world with no such predicate, `live x` and `in x y`."""
        (inner, *more), head = term.args, str(term.head)
        if head == COMPOUND:
            return self.formula(inner)
        if (parts := spread(term)) != term:
            return self.formula(parts)
        words, groups = zip(*layers(term), strict=True)
        args = [arg for group in groups for arg in group]
        if self.names_for(joined := "_".join(words)) or head in NONVERIDICAL:
            return self.atom(joined, args)
        return self.formula(App("and", (inner, App(head, (args[0], *more)))))

    def read(self, cell: str) -> Any:
        value = _TRUTH_VALUES.get(cell.lower())
        return super().read(cell) if value is None else value

    def same(self, value: Any, expected: Any) -> bool:
        """An answer is a JSON list, or names with commas between them."""
        if isinstance(value, bool) and type(expected) is int:
            return value == expected
        if not isinstance(value, set) or isinstance(expected, bool):
            return super().same(value, expected)
        names = expected if isinstance(expected, list | set) else str(expected).split(",")
        return set(map(constant_for, value)) == {constant_for(str(name)) for name in names}

    def extras(self, term: Term | None) -> dict[str, object]:
        """The predicates that no fact mentions, which a misspelling would make silently false."""
        unknown, stack = set[str](), [term]
        while stack:
            if type(part := stack.pop()) is Lam:
                stack.append(part.body)
            elif type(part) is App and not self.names_for("_".join(word for word, _ in layers(part))):
                stack += part.args
                unknown.update(() if self.names_for(head := str(part.head)) else [head])
        return {"unknown_predicates": sorted(unknown - LOGICAL - {COMPOUND, "somebody"})}

    def key(self, expected: Any = None) -> Callable[[Term], Hashable | None]:
        """Parts are kept apart by their terms: most are functions, and a sentence's value says too little."""
        return lambda term: None if any(map(self.is_hopeless, subterms(term))) else term

    def is_hopeless(self, part: Term) -> bool:
        """Whether no formula with this part has a truth value. Saves trying every parse of the rest."""
        if type(part) is not App or (part.head in LOGICAL and part.head != "eq"):
            return False
        strangers = (arg for arg in part.args if type(arg) is str and constant_for(arg) not in self.spellings)
        return is_modal(part) or any(strangers)
