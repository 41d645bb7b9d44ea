"""Simple types, and their inference by unification (Hindley 1969).

A basic type is a `str`, a function type is an (argument, result) pair, and a type variable is an `int`.
"""

import re
from collections.abc import Callable, Iterator
from itertools import count
from typing import TypeAlias

from ..errors import SemparseError, caret
from .printing import fresh_name, show
from .terms import LIST, App, Copy, Lam, Splice, Term, Text, Var

Type: TypeAlias = "str | int | tuple[Type, Type]"
BASIC = ("e", "t", "n", "s")
"""Entities, truth values, numbers and strings."""
MAX_TYPE_LENGTH = 1000


class TypeMismatch(SemparseError):
    """A term has no type, or not the one that is wanted."""


def read_type(text: str) -> Type:
    """Read `(e -> t) -> t` or Montague's `<<e, t>, t>`. A variable is written `'a`."""
    if len(text) > MAX_TYPE_LENGTH:
        raise SemparseError(f"the type is longer than the limit of {MAX_TYPE_LENGTH:,} characters")
    tokens = [(len(text), ""), *[(m.start(), m[0]) for m in re.finditer(r"->|'?\w+|\S", text)][::-1]]
    variables: dict[str, int] = {}

    def expect(mark: str) -> None:
        column, token = tokens.pop()
        if token != mark:
            raise SemparseError(
                f"expected {repr(mark) if mark else 'the end of the type'}{caret(text, column)}"
            )

    def function() -> Type:
        argument = primary()
        if tokens[-1][1] not in ("->", "→"):
            return argument
        tokens.pop()
        return argument, function()

    def primary() -> Type:
        column, token = tokens.pop()
        if token in ("(", "<"):
            inner = function()
            if token == "<":
                expect(",")
                inner = inner, function()
            expect(")" if token == "(" else ">")
            return inner
        if token.startswith("'") and token[1:]:
            return variables.setdefault(token, len(variables))
        if token not in BASIC:
            raise SemparseError(f"expected {', '.join(BASIC)} or a variable such as 'a{caret(text, column)}")
        return token

    result = function()
    expect("")
    return result


def show_type(kind: Type) -> str:
    names: dict[int, str] = {}

    def spell(part: Type, inner: bool) -> str:
        if isinstance(part, tuple):
            arrow = f"{spell(part[0], True)} -> {spell(part[1], False)}"
            return f"({arrow})" if inner else arrow
        return part if isinstance(part, str) else names.setdefault(part, "'" + chr(97 + len(names) % 26))

    return spell(kind, False)


class Inference:
    """What is known so far of some type variables."""

    def __init__(self) -> None:
        self.known: dict[int, Type] = {}
        self.numbers = count()

    def fresh(self) -> Type:
        return next(self.numbers)

    def instance(self, scheme: Type, renamed: dict[int, Type] | None = None) -> Type:
        """A declared type, with variables of its own for this use."""
        renamed = {} if renamed is None else renamed
        if isinstance(scheme, tuple):
            return self.instance(scheme[0], renamed), self.instance(scheme[1], renamed)
        return renamed.setdefault(scheme, self.fresh()) if isinstance(scheme, int) else scheme

    def resolve(self, kind: Type) -> Type:
        if isinstance(kind, tuple):
            return self.resolve(kind[0]), self.resolve(kind[1])
        return self.resolve(self.known[kind]) if isinstance(kind, int) and kind in self.known else kind

    def unify(self, first: Type, second: Type) -> bool:
        first, second = self.resolve(first), self.resolve(second)
        if first == second:
            return True
        for variable, other in ((first, second), (second, first)):
            if isinstance(variable, int) and variable not in variables_of(other):
                self.known[variable] = other
                return True
        return isinstance(first, tuple) and isinstance(second, tuple) and all(map(self.unify, first, second))

    def infer(
        self, term: Term, lookup: Callable[[Term], Type], bound: tuple[tuple[str, Type], ...] = ()
    ) -> Type:
        """The most general type of a term. `lookup` gives those of constants and holes."""
        if type(term) is Var:
            return bound[term.depth][1]
        if type(term) is Lam:
            argument, name = self.fresh(), fresh_name(term, tuple(name for name, _ in bound))
            return argument, self.infer(term.body, lookup, ((name, argument), *bound))
        if type(term) is not App:
            return "n" if type(term) in (int, float) else "s" if type(term) in (Text, Copy) else lookup(term)
        if term.head == LIST or Splice in map(type, term.args):  # Lists are outside the simple types.
            return self.fresh()
        kind = self.infer(term.head, lookup, bound)
        for position, arg in enumerate(term.args):
            argument, result = self.infer(arg, lookup, bound), self.fresh()
            before = show_type(self.resolve(kind)), show_type(self.resolve(argument))
            if not self.unify(kind, (argument, result)):
                names = tuple(name for name, _ in bound)
                function = App(term.head, term.args[:position]) if position else term.head
                raise TypeMismatch(
                    f"{show(function, bound=names)} has type {before[0]}, so it cannot take "
                    f"{show(arg, bound=names)}, of type {before[1]}"
                )
            kind = result
        return kind


def variables_of(kind: Type) -> Iterator[int]:
    if isinstance(kind, tuple):
        for part in kind:
            yield from variables_of(part)
    elif isinstance(kind, int):
        yield kind
