"""Beta reduction by hereditary substitution: normal terms go in, and a normal term comes out."""

from collections.abc import Sequence

from ..errors import SemparseError
from .terms import MAX_BUILT_DEPTH, MAX_DEPTH, App, Lam, Splice, Term, Text, Var, too_deep, within_limits

MAX_STEPS = 200_000


def apply(head: Term, args: Sequence[Term]) -> Term:
    """The normal form of `head(*args)`. Curried calls are flattened: `f(a)(b)` is `f(a, b)`."""
    return App(head, tuple(args)) if type(head) is str else _Reducer().apply(head, args, 0)


def normalize(term: Term) -> Term:
    reducer = _Reducer()
    term = reducer.normalize(term)
    return within_limits(term, MAX_DEPTH) if reducer.steps else term


class _Reducer:
    """Counts its work, because untyped terms may have no normal form. `level` is how deep a result will lie."""

    def __init__(self) -> None:
        self.steps = self.nesting = 0

    def normalize(self, term: Term) -> Term:
        if type(term) is App:
            return self.apply(self.normalize(term.head), [self.normalize(arg) for arg in term.args], 0)
        if type(term) is Splice:
            return Splice(self.normalize(term.items))
        return Lam(self.normalize(term.body)) if type(term) is Lam else term

    def apply(self, head: Term, args: Sequence[Term], level: int) -> Term:
        used = 0
        while type(head) is Lam and used < len(args) and type(args[used]) is not Splice:
            self.nesting += 1
            head = self.substitute(head.body, 0, args[used], level)
            self.nesting -= 1
            used += 1
        if used == len(args) and (used or type(head) in (Lam, int, float, Text)):
            return head
        if type(head) is App:
            return App(head.head, (*head.args, *args[used:]))
        return App(head, tuple(args[used:]))

    def substitute(self, term: Term, depth: int, value: Term, level: int) -> Term:
        """Replace the variable bound `depth` lambdas up, whose binder goes away."""
        self.steps += 1
        if self.steps > MAX_STEPS or self.nesting > MAX_DEPTH:
            raise SemparseError("reducing the meaning does not end; look for a function applied to itself")
        if type(term) is Var and term.depth >= depth:
            return self.shift(value, depth, 0, level) if term.depth == depth else Var(term.depth - 1)
        if level > MAX_BUILT_DEPTH:
            raise too_deep(MAX_BUILT_DEPTH)
        if type(term) is App:
            args = [self.substitute(arg, depth, value, level + 1) for arg in term.args]
            return self.apply(self.substitute(term.head, depth, value, level), args, level)
        if type(term) is Lam:
            return Lam(self.substitute(term.body, depth + 1, value, level + 1))
        return Splice(self.substitute(term.items, depth, value, level)) if type(term) is Splice else term

    def shift(self, term: Term, by: int, bound: int, level: int) -> Term:
        """Move a term under `by` more lambdas."""
        self.steps += 1
        if level > MAX_BUILT_DEPTH:
            raise too_deep(MAX_BUILT_DEPTH)
        if type(term) is App:
            args = [self.shift(arg, by, bound, level + 1) for arg in term.args]
            return App(self.shift(term.head, by, bound, level), tuple(args))
        if type(term) is Lam:
            return Lam(self.shift(term.body, by, bound + 1, level + 1))
        if type(term) is Splice:
            return Splice(self.shift(term.items, by, bound, level))
        return Var(term.depth + by) if type(term) is Var and term.depth >= bound else term
