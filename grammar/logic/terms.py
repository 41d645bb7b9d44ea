"""Lambda terms with n-ary application.

A constant is a `str` and a number is an `int` or a `float`. Bound variables are de Bruijn indices, so
alpha-equivalent terms are equal and substitution cannot capture. The rest are named tuples, which compare and
hash at C speed; each has a tag so that terms of different kinds are never equal.
"""

import sys
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from ..errors import SemparseError

MAX_DEPTH = 400
"""The deepest nesting that is read."""
MAX_BUILT_DEPTH = 4 * MAX_DEPTH
"""The deepest that reduction and rules may build, since one word may add several levels."""
MAX_PARTS = 50_000
"""The most subterms. Where a meaning is used twice, a short text could otherwise spell a vast term."""

# Terms and derivations are walked by recursion, at several frames a level.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 25 * MAX_DEPTH))

LIST = "[]"
"""The head of a list: `[a, b]` is `App(LIST, (a, b))`."""


class App(NamedTuple):
    head: "Term"
    args: tuple["Term", ...]


class Lam(NamedTuple):
    body: "Term"
    tag: str = "lambda"


class Var(NamedTuple):
    depth: int
    """How many lambdas lie between the variable and its binder."""
    tag: str = "variable"


class Text(NamedTuple):
    value: str
    tag: str = "string"


class Hole(NamedTuple):
    """`$n` in a rule's meaning: the meaning of a child, counted from 0."""

    child: int
    tag: str = "hole"


class Copy(NamedTuple):
    """`text($n)` in a rule's meaning: a child's words as typed."""

    child: int
    tag: str = "copy"


class Splice(NamedTuple):
    """`*list` among the arguments in a rule's meaning."""

    items: "Term"
    tag: str = "splice"


Term: TypeAlias = str | int | float | App | Lam | Var | Text | Hole | Copy | Splice


def subterms(term: Term) -> Iterator[Term]:
    """The term and all of its parts, heads included, in reading order."""
    stack = [term]
    while stack:
        yield (part := stack.pop())
        if type(part) is App:
            stack += reversed(part.args)
            stack.append(part.head)
        elif type(part) is Lam:
            stack.append(part.body)
        elif type(part) is Splice:
            stack.append(part.items)


def within_limits(term: Term, deepest: int = MAX_BUILT_DEPTH) -> Term:
    """The term, or an error if it is too large or too deep to be walked."""
    if depth_of(term) > deepest:
        raise too_deep(deepest)
    return term


def too_deep(limit: int) -> SemparseError:
    return SemparseError(f"the form is nested more deeply than the limit of {limit:,}")


def depth_of(term: Term) -> int:
    """How many levels a term has. Raises an error if it has too many parts."""
    level, depth, parts = [term], 0, 0
    while level:
        depth, parts, below = depth + 1, parts + len(level), list[Term]()
        for part in level:
            if type(part) is App:
                below += (part.head, *part.args)
                if parts + len(below) > MAX_PARTS:
                    raise SemparseError(f"the form has more parts than the limit of {MAX_PARTS:,}")
            elif isinstance(part, Lam | Splice):
                below.append(part[0])
        level = below
    return depth


def head_of(term: Term) -> Term:
    return term.head if type(term) is App else term


def unordered(term: Term) -> Term:
    """A term that is the same whatever the order of siblings."""
    if type(term) is App:
        return App(term.head, tuple(sorted(map(unordered, term.args), key=repr)))
    return Lam(unordered(term.body)) if type(term) is Lam else term


def number(text: str) -> int | float:
    """The term for a numeral. A whole number is always an `int`."""
    try:
        return int(text)
    except ValueError:
        value = float(text)
        return int(value) if value.is_integer() and abs(value) < 2**53 else value
