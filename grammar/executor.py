"""From logical forms to denotations."""

import json
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping
from numbers import Rational, Real
from types import MappingProxyType
from typing import Any

from .digits import numbers_in
from .logic.printing import show
from .logic.reduction import apply
from .logic.terms import LIST, App, Lam, Term, Text

FAILURES = (ArithmeticError, LookupError, TypeError, ValueError)
"""What a function raises to say that a form has no denotation. That candidate then loses."""


class Value:
    """A computed value, standing in a term for a lambda's variable."""

    def __init__(self, value: object) -> None:
        self.value = value


class Executor:
    """Evaluates forms bottom-up. `constants` maps each constant to a Python function or a value.

    A subclass may override any method.
    """

    synonyms: Mapping[str, str] = MappingProxyType({})
    """Other spellings of constants that data files may use."""

    def __init__(self, constants: Mapping[str, Any] = MappingProxyType({})) -> None:
        self.constants = constants

    def execute(self, term: Term, known: dict[Term, Any] | None = None) -> Any:
        """The denotation of a form. `known` caches those of its parts."""
        if type(term) is App:
            if known is not None and term in known:
                return known[term]
            args = [arg if type(arg) is int else self.execute(arg, known) for arg in term.args]
            value = args if term.head == LIST else self.execute(term.head, known)(*args)
            if known is not None:
                known[term] = value
            return value
        if type(term) is str:
            if term not in self.constants:
                raise LookupError(f"the executor has no constant {show(term)}")
            return self.constants[term]
        if type(term) is Lam:
            return lambda *values: self.execute(apply(term, list(map(Value, values))))  # type: ignore[arg-type]
        return term.value if isinstance(term, Text | Value) else term

    def normalize(self, term: Term) -> Term:
        """The form that the grammar would give for one that a data file holds."""
        if type(term) is App:
            return App(self.normalize(term.head), tuple(map(self.normalize, term.args)))
        if type(term) is Lam:
            return Lam(self.normalize(term.body))
        return self.synonyms.get(term, term) if type(term) is str else term

    def read(self, cell: str) -> Any:
        """The denotation that a data file's cell holds: JSON, a number as people type it, or else text."""
        if fraction := re.fullmatch(r"(-?\d{1,99})/([1-9]\d{0,99})", cell):
            return int(fraction[1]) / int(fraction[2])
        try:
            return json.loads(cell.lower() if cell.lower() in ("true", "false") else cell)
        except (ValueError, RecursionError):
            return next(iter(numbers_in(cell).values()), cell)

    def same(self, value: Any, expected: Any) -> bool:
        """Whether a computed denotation is the one that was read."""
        if type(value) is type(expected) and type(value) in (int, str):
            return bool(value == expected)
        if isinstance(value, bool) or isinstance(expected, bool):
            return value is expected
        if isinstance(value, Real) and isinstance(expected, Real):
            exact = isinstance(value, Rational) and isinstance(expected, Rational)
            return bool(value == expected) or (not exact and _close(value, expected))
        if isinstance(value, set | frozenset):
            expected = set(
                map(freeze, expected if isinstance(expected, list | set | frozenset) else [expected])
            )
            return bool(set(map(freeze, value)) == expected)
        if isinstance(value, list | tuple) and isinstance(expected, list | tuple):
            return len(value) == len(expected) and all(map(self.same, value, expected))
        plain = self.plain(value)
        return bool(plain == expected or (isinstance(plain, str) and self.read(plain) == expected))

    def admits(self, value: Any, expected: Any) -> bool:
        """Whether a part with this value could be in a form with the expected denotation. Speeds up training."""
        return True

    def plain(self, value: Any) -> Any:
        """A denotation as JSON can hold it."""
        if value is None or isinstance(value, str | int):
            return value
        if isinstance(value, Real):
            whole = isinstance(value, Rational) and value.denominator == 1
            return math.floor(value) if whole else float(value) if math.isfinite(value) else str(value)
        if isinstance(value, Mapping):
            return {str(key): self.plain(item) for key, item in value.items()}
        if isinstance(value, set | frozenset):
            return sorted(
                map(self.plain, value),
                key=lambda item: (0, item) if isinstance(item, Real) else (1, str(item)),
            )
        return list(map(self.plain, value)) if isinstance(value, list | tuple) else str(value)

    def refresh(self) -> None:
        """Called before each batch of utterances, for an executor whose data may have changed."""

    def extras(self, term: Term | None) -> dict[str, object]:
        """More keys for a line of `--format jsonl`. The term is None where there is no parse."""
        return {}

    def key(self, expected: Any = None) -> Callable[[Term], Hashable | None]:
        """For one search: parts with equal values merge, and those that fail or are not admitted drop out."""
        known: dict[Term, Any] = {}

        def key(term: Term) -> Hashable | None:
            try:
                value = self.execute(term, known)
            except TypeError:  # Perhaps a function that awaits more arguments.
                return "term", term
            except FAILURES:
                return None
            if callable(value):
                return "term", term
            is_part = type(term) is App and term.head == LIST
            return (
                ("value", freeze(value))
                if expected is None or is_part or self.admits(value, expected)
                else None
            )

        return key


class StepExecutor(Executor, ABC):
    """An executor that also runs one constant at a time, so that training can search by value alone.

    Its grammar's meanings must be made of constants that take two arguments at most.
    """

    @abstractmethod
    def step(self, head: str, args: tuple[Hashable, ...]) -> Hashable | None:
        """A constant's value, for `same` and for further steps, or None. A literal argument is its own value."""

    @abstractmethod
    def is_trivial(self, value: Any) -> bool:
        """Whether a value or an expected denotation is one that countless wrong forms give, as the empty set is."""

    @abstractmethod
    def may_give(self, head: str, expected: Any) -> bool:
        """False if no form with this constant at its top can have the expected denotation."""


def _close(a: Any, b: Any) -> bool:
    try:
        return math.isclose(a, b, rel_tol=1e-6, abs_tol=1e-15)
    except OverflowError:
        return False


def freeze(value: Any) -> Hashable:
    if isinstance(value, list | tuple):
        return tuple(map(freeze, value))
    if isinstance(value, set):
        return frozenset(value)
    if isinstance(value, dict):
        return frozenset((key, freeze(item)) for key, item in value.items())
    return value if isinstance(value, Hashable) else repr(value)
