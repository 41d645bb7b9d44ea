"""Check a grammar's meanings against its declared types, and shift the types of children that do not fit.

Shifting follows Partee (1987) and Hendriks (1993): it is a last resort, so a rule gets the fewest shifts that
make it well typed. Where several choices tie, each becomes a candidate, which is how scope ambiguity arises.
All of this happens at load, so the chart never sees a type.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from ..errors import SemparseError
from ..logic.printing import show
from ..logic.reading import read_term
from ..logic.reduction import normalize
from ..logic.terms import App, Hole, Lam, Term, head_of, subterms
from ..logic.types import Inference, Type, TypeMismatch, read_type, show_type, variables_of
from .declarations import Declaration, declared_name
from .rules import Production, Rules, made_up

MAX_SHIFTS = 3
"""In one rule."""
MAX_TRIALS = 20_000
INVERSION = -2
"""The score for each pair of children that take scope against their spoken order."""


class Shifter(NamedTuple):
    name: str
    term: Term
    kind: Type


class Shifted(NamedTuple):
    """Some shifters, applied in turn to a child, and the type that results."""

    shifters: tuple[Shifter, ...]
    kind: Type


def typed(rules: Rules, declarations: Sequence[Declaration]) -> Rules:
    """The rules with their shifts applied. Raises an error at the first that cannot be typed."""
    checker = _Checker(rules, declarations)
    checked: dict[Production, list[Production]] = {}
    waiting = sorted(dict.fromkeys(rules.productions), key=lambda p: (p.path, p.line))
    while waiting:  # Children first, so that a category's type is inferred before it is needed.
        for production in [each for each in waiting if checker.is_ready(each)] or waiting[:1]:
            checked[production] = checker.variants(production)
        waiting = [each for each in waiting if each not in checked]
    return rules._replace(productions=[each for p in rules.productions for each in checked[p]])


class _Checker:
    def __init__(self, rules: Rules, declarations: Sequence[Declaration]) -> None:
        self.rules, self.inference = rules, Inference()
        self.declared: dict[tuple[str, str], Type] = {}
        self.inferred: dict[tuple[str, str], Type] = {}
        self.shifters: list[Shifter] = []
        self.phrasal = {p.category for p in rules.productions if self.children(p) and not made_up(p.category)}
        for declaration in sorted(declarations, key=lambda each: each.kind == "shift"):
            try:
                self.declare(declaration)
            except SemparseError as error:
                raise declaration.error(error.message) from None

    def declare(self, declaration: Declaration) -> None:
        kind, name, value, *_ = declaration
        if kind != "shift":
            if self.declared.setdefault((kind, name), read_type(value)) != read_type(value):
                raise SemparseError("the name already has another type; remove one of the two")
            return
        written, _, text = value.rpartition("=")
        term = read_term(text)
        found = self.inference.infer(term, lambda constant: self.type_of("constant", str(constant)))
        wanted = self.inference.instance(read_type(written) if written.strip() else (0, 1))
        if not self.inference.unify(found, wanted):
            raise SemparseError(f"the term does not have the type {show_type(wanted)}")
        self.shifters.append(Shifter(name, term, self.inference.resolve(found)))

    def children(self, production: Production) -> list[str]:
        return [item for item in production.items if not self.rules.silent(item)]

    def type_of(self, kind: str, name: str) -> Type:
        """An undeclared name has one type throughout, which its uses decide."""
        if kind == "type" and made_up(name) and not name.startswith("(("):
            return self.inference.fresh()  # A list, or a terminal's own words.
        if (key := (kind, declared_name(name))) in self.declared:
            return self.inference.instance(self.declared[key])
        if name.startswith("@") or name in self.rules.terminals:
            return self.inference.fresh()
        return self.inferred.setdefault((kind, name), self.inference.fresh())

    def is_ready(self, production: Production) -> bool:
        kinds = [self.inferred.get(("type", child), 0) for child in self.children(production)]
        return all(
            ("type", declared_name(child)) in self.declared
            or child in self.rules.terminals
            or (("type", child) in self.inferred and not list(variables_of(self.inference.resolve(kind))))
            for child, kind in zip(self.children(production), kinds, strict=True)
        )

    def check(self, production: Production, kinds: Sequence[Type]) -> None:
        """Raise an error unless the meaning has its category's type when its children have these."""
        found = self.inference.infer(
            production.meaning,
            lambda part: kinds[part.child] if type(part) is Hole else self.type_of("constant", str(part)),
        )
        wanted = self.type_of("type", production.category)
        before = self.inference.resolve(found), self.inference.resolve(wanted)
        if not self.inference.unify(found, wanted):
            raise TypeMismatch(
                f"{show(production.meaning)} has type {show_type(before[0])}, but "
                f"{declared_name(production.category)} has type {show_type(before[1])}"
            )

    def variants(self, production: Production) -> list[Production]:
        kinds = [self.type_of("type", child) for child in self.children(production)]
        known = dict(self.inference.known)
        try:
            self.check(production, kinds)
            return [self.labelled(production)]
        except TypeMismatch as error:
            self.inference.known = known
            if not (choices := self.fewest_shifts(production, kinds)):
                remedy = "correct the meaning or the types, or declare a @shift that bridges them"
                raise production.error(f"{error.message}; {remedy}") from None
        meanings = {normalize(_with_shifts(production.meaning, choice)): choice for choice in choices}
        least, found = min(map(_inversions, meanings)), []
        for meaning, choice in meanings.items():
            names = "+".join(shifter.name for child in choice for shifter in child.shifters)
            variant = production._replace(
                meaning=meaning,
                rivals=production.rivals * len(meanings),
                name=production.name and f"{production.name}:{names}",
                priority=production.priority + INVERSION * (_inversions(meaning) - least),
            )
            found.append(self.labelled(variant))
        return found

    def labelled(self, production: Production) -> Production:
        """A phrase's label names its construction. Inheriting every word's would multiply the chart."""
        children, head = self.children(production), head_of(production.meaning)
        from_word = type(head) is Hole and children[head.child] not in self.phrasal
        if not children or made_up(production.category) or type(production.meaning) is Hole or from_word:
            return production
        return production._replace(label=production.name or production.category)

    def fewest_shifts(self, production: Production, kinds: Sequence[Type]) -> list[Sequence[Shifted]]:
        options = [list(self.shifts_of(kind, ())) for kind in kinds]
        start = settled = self.inference.known
        found: list[Sequence[Shifted]] = []
        for total in range(1, MAX_SHIFTS + 1):
            for trial, choice in enumerate(_with_total(options, total)):
                if trial > MAX_TRIALS:
                    raise production.error("there are too many ways to shift the types; give shifters types")
                self.inference.known = dict(start)
                try:
                    self.check(production, [child.kind for child in choice])
                except TypeMismatch:
                    continue
                settled = settled if found else self.inference.known
                found.append(choice)
            if found:
                break
        self.inference.known = settled
        return found

    def shifts_of(self, kind: Type, done: tuple[Shifter, ...]) -> Iterator[Shifted]:
        yield Shifted(done, kind)
        for shifter in self.shifters if len(done) < MAX_SHIFTS else ():
            known, result = dict(self.inference.known), self.inference.fresh()
            fits = self.inference.unify(self.inference.instance(shifter.kind), (kind, result))
            result, self.inference.known = self.inference.resolve(result), known
            if fits:
                yield from self.shifts_of(result, (*done, shifter))


def _with_total(options: Sequence[Sequence[Shifted]], total: int) -> Iterator[tuple[Shifted, ...]]:
    """Each choice of one option for each child that has this many shifts in all."""
    if not options:
        yield from [()] * (total == 0)
        return
    for count in range(total + 1):
        firsts = [option for option in options[0] if len(option.shifters) == count]
        for first, rest in product(firsts, _with_total(options[1:], total - count) if firsts else ()):
            yield first, *rest


def _with_shifts(term: Term, choice: Sequence[Shifted]) -> Term:
    if type(term) is Hole:
        for shifter in choice[term.child].shifters:
            term = App(shifter.term, (term,))
    elif type(term) is App:
        term = App(_with_shifts(term.head, choice), tuple(_with_shifts(arg, choice) for arg in term.args))
    elif type(term) is Lam:
        term = Lam(_with_shifts(term.body, choice))
    return term


def _inversions(meaning: Term) -> int:
    """Among the children that bind a variable, the pairs in which the later one is outside the earlier."""
    binders = [
        part.head.child
        for part in subterms(meaning)
        if type(part) is App and type(part.head) is Hole and Lam in map(type, part.args)
    ]
    return sum(outer > inner for outer, inner in combinations(binders, 2))
