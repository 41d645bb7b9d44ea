"""Decide whether premises entail a hypothesis, when each sentence may have several readings."""

import time
from collections.abc import Collection, Mapping, Sequence
from importlib.util import find_spec
from itertools import product
from typing import Any, NamedTuple

from ..errors import SemparseError
from ..logic.quantifiers import is_modal
from ..logic.terms import App, Term, subterms
from .axioms import EXCLUDES, Axiom, by_conventions
from .translation import ACTUAL, Predicate, Translation

YES, NO, UNKNOWN, ERROR = "yes", "no", "unknown", "error"
TIME_LIMIT = 5.0
"""Seconds for one problem."""
MAX_SHOWN = 10_000
"""The most tuples of one predicate to try when listing a counter-model."""

SMALL = "(exists ((a E) (b E) (c E) (d E)) (forall ((x E)) (or (= x a) (= x b) (= x c) (= x d))))"
MANY_SETS = 3
"""With the sizes of so many sets to get right, a search for a model can take minutes, so a guess comes first."""
_DENYING = frozenset({"not", "eq", "at_most", "exactly", "few"})

Readings = Sequence[Term]


class TimedOut(SemparseError):
    """The solver gave no answer within the time limit."""


class Situation(NamedTuple):
    """A model of the premises."""

    hypothesis: bool
    """Whether the hypothesis holds in it."""
    individuals: list[str]
    facts: list[tuple[str, ...]]
    partial: bool
    """Whether it also rests on what facts cannot show: other worlds, or the sizes of large sets."""


class Witness(NamedTuple):
    solver: Any
    """One that holds a model."""
    fixed: Mapping[Predicate, bool]
    """The relations that were guessed to hold of everything or of nothing, which that model leaves out."""


def need_solver() -> None:
    if find_spec("z3") is None:
        raise SemparseError("entailment needs z3, the extra `logic`; install it with: pip install z3-solver")


class Problem:
    """A verdict needs agreement: each reading of the premises must settle some reading of the hypothesis, and
    each reading of the hypothesis must be settled by the premises' readings. So an ambiguous sentence entails
    itself, but not just one of its readings."""

    def __init__(
        self, sentences: Sequence[Readings], axioms: Collection[Axiom] = (), seconds: float = TIME_LIMIT
    ) -> None:
        """The last sentence is the hypothesis."""
        self.seconds, self.deadline = seconds, time.monotonic() + seconds
        sentences = by_conventions(sentences, axioms)
        parts = (part for readings in sentences for term in readings for part in subterms(term))
        calls = [part for part in parts if type(part) is App]
        self.translation = translation = Translation(any(map(is_modal, calls)))
        self.may_clash = any(call.head in _DENYING for call in calls) or any(
            axiom.relation == EXCLUDES for axiom in axioms
        )
        """If not, every sentence holds in a large world where every predicate is true of everything."""
        premises = [" ".join(map(translation.formula, readings)) for readings in sentences[:-1]]
        self.said = set(translation.predicates)
        """The predicates of the premises."""
        hypothesis = " ".join(map(translation.formula, sentences[-1]))
        self.some_premises = f"(and true {' '.join(f'(or {each})' for each in premises)})"
        self.all_premises = f"(and true {' '.join(premises)})"
        self.some_hypothesis, self.all_hypothesis = f"(or {hypothesis})", f"(and {hypothesis})"
        self.ambiguous = any(len(readings) > 1 for readings in sentences)
        self.background = list(translation.postulates(axioms))
        self.assumed = translation.assumptions()
        self.witnesses: dict[bool, Witness | None] = {}
        """A model of the premises, for each truth value that the hypothesis then had."""

    def satisfy(self, *formulas: str) -> Witness | None:
        """A model of the formulas, or None if they have none."""
        sets, found = len(self.translation.sets), None
        if (
            sets >= MANY_SETS
        ):  # Perhaps the premises' relations hold of everything, and the others of nothing.
            relations = [each for each in self.translation.predicates if sum(each.arities) > 1]
            found = self.solve([SMALL, *formulas], {each: each in self.said for each in relations})
        if (
            sets
        ):  # With sizes to get right, the solver finds a small model much sooner if told to look for one.
            found = found or self.solve([SMALL, *formulas], {})
        return found or self.solve(formulas, {})

    def solve(self, formulas: Sequence[str], fixed: Mapping[Predicate, bool]) -> Witness | None:
        import z3

        solver = z3.SimpleSolver()
        solver.set("timeout", max(1, round(1000 * (self.deadline - time.monotonic()))))
        asserted = (f"(assert {formula})" for formula in (*self.background, *self.assumed, *formulas))
        try:
            solver.from_string("\n".join([*self.translation.declarations(fixed), *asserted]))
        except z3.Z3Exception:
            raise SemparseError(
                "a meaning is not a well-formed formula; check the lexicon and the grammar"
            ) from None
        if (result := solver.check()) == z3.unknown:
            raise TimedOut(f"the prover found no answer within {self.seconds:g} s; raise --time-limit")
        return Witness(solver, fixed) if result == z3.sat else None

    def rules_out(self, truth: bool) -> bool:
        """Whether the likely readings agree that the hypothesis cannot have this truth value."""
        if truth and not self.may_clash:
            return False
        weak, strong = self.some_hypothesis, self.all_hypothesis
        first, second = (strong, weak) if truth else (f"(not {weak})", f"(not {strong})")
        found = self.satisfy(self.some_premises, first)
        self.witnesses[truth] = found or (self.satisfy(self.all_premises, second) if self.ambiguous else None)
        return self.witnesses[truth] is None

    def verdict(self) -> str:
        verdict = YES if self.rules_out(False) else NO if self.rules_out(True) else UNKNOWN
        if verdict == UNKNOWN:
            return verdict
        consistent = self.satisfy(self.some_premises) is not None
        if self.assumed and not (
            consistent and (verdict == YES or self.satisfy(self.some_hypothesis) is not None)
        ):
            self.assumed, self.witnesses = [], {}
            return self.verdict()
        if not consistent:
            raise SemparseError("the premises contradict each other, so anything follows from them")
        return verdict

    def situations(self) -> list[Situation]:
        """After `verdict`: the models that stood in the way of `yes` and of `no`."""
        return [
            self.situation(truth, found.solver.model(), found.fixed)
            for truth, found in self.witnesses.items()
            if found is not None
        ]

    def situation(self, truth: bool, model: Any, fixed: Mapping[Predicate, bool]) -> Situation:
        import z3

        translation, sort = self.translation, z3.DeclareSort("E")
        world = [z3.Const(ACTUAL, z3.DeclareSort("W"))] * translation.modal
        named = {
            str(model.eval(z3.Const(constant, sort), True)): str(term)
            for term, constant in translation.individuals.items()
        }
        universe = list(model.get_universe(sort) or [])
        names = [named.get(str(each), f"e{number}") for number, each in enumerate(universe, 1)]
        facts, partial = [], translation.modal or bool(translation.sets)
        for predicate, symbol in translation.predicates.items():
            arity = sum(predicate.arities)
            if len(universe) ** arity > MAX_SHOWN:
                partial = True
                continue
            function = z3.Function(symbol, *[sort] * arity, *[each.sort() for each in world], z3.BoolSort())
            for places in product(range(len(universe)), repeat=arity):
                atom = function(*[universe[place] for place in places], *world)
                if fixed[predicate] if predicate in fixed else z3.is_true(model.eval(atom, True)):
                    facts.append(("_".join(predicate.words), *(names[place] for place in places)))
        return Situation(truth, names, facts, partial)
