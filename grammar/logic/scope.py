"""Type-lifted operators: those whose word sits low, and whose scope is high.

`most^^(x)` stands for the lifted meaning `\\k. most(k(x))`, where `k` is the two calls around it: each `^` is one
call to rise over. So `state(has(most^^(rivers)))` resolves to `most(state(has(rivers)))`. Holding the operator in
place until the root (Cooper storage) keeps every meaning free of lambdas, so the chart can be restricted to it.
"""

from collections.abc import Iterator, Sequence
from itertools import islice, product

from .terms import App, Term

RISE = "^"
MAX_PLACINGS = 64


def resolved(term: Term, lifted: Sequence[Term]) -> Term:
    """The term with each of these lifted operators moved up to its scope, or to the top if that comes first."""
    body, rising = _resolve(term, lifted)
    for operator, _ in rising:
        body = App(operator, (body,))
    return body


def _resolve(term: Term, lifted: Sequence[Term]) -> tuple[Term, list[tuple[str, int]]]:
    """The term, and the operators that still rise out of it, each with the calls it has yet to pass."""
    if type(term) is not App:
        return term, []
    parts = [_resolve(arg, lifted) for arg in term.args]
    rising = [each for _, more in parts for each in more]
    if type(term.head) is str and term.head in lifted and len(parts) == 1:
        operator = term.head.rstrip(RISE)
        return parts[0][0], [*rising, (operator, len(term.head) - len(operator))]
    body: Term = App(term.head, tuple(part for part, _ in parts))
    for operator, calls in rising:
        if calls <= 1:
            body = App(operator, (body,))
    return body, [(operator, calls - 1) for operator, calls in rising if calls > 1]


def placings(term: Term, lifted: Sequence[Term]) -> list[Term]:
    """The terms that resolve to this one, starting with itself."""
    found = islice(_placings(term, [name for name in lifted if type(name) is str]), MAX_PLACINGS)
    return [each for each in dict.fromkeys(found) if resolved(each, lifted) == term]


def _placings(term: Term, lifted: Sequence[str]) -> Iterator[Term]:
    if type(term) is not App:
        yield term
        return
    for args in product(*(islice(_placings(arg, lifted), MAX_PLACINGS) for arg in term.args)):
        yield App(term.head, args)
        for name in lifted if len(args) == 1 else ():
            if name.rstrip(RISE) == term.head:
                yield from _sunk(args[0], name, len(name) - len(name.rstrip(RISE)))


def _sunk(term: Term, name: str, calls: int) -> Iterator[Term]:
    if calls == 0:
        yield App(name, (term,))
    elif type(term) is App:
        for place, arg in enumerate(term.args):
            for low in _sunk(arg, name, calls - (not str(term.head).endswith(RISE))):
                yield App(term.head, (*term.args[:place], low, *term.args[place + 1 :]))
