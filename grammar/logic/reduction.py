"""Beta reduction by hereditary substitution: normal terms go in, and a normal term comes out."""

from collections.abc import Sequence

from ..errors import SemparseError
from .terms import MAX_DEPTH, App, Lam, Splice, Term, Var

MAX_STEPS = 200_000


def apply(head: Term, args: Sequence[Term]) -> Term:
    """The normal form of `head(*args)`. Curried calls are flattened: `f(a)(b)` is `f(a, b)`."""
    return App(head, tuple(args)) if type(head) is str else _Reducer().apply(head, args)


def normalize(term: Term) -> Term:
    return _Reducer().normalize(term)


class _Reducer:
    """Counts its work, because untyped terms may have no normal form."""

    def __init__(self) -> None:
        self.steps = self.nesting = 0

    def normalize(self, term: Term) -> Term:
        if type(term) is App:
            return self.apply(self.normalize(term.head), [self.normalize(arg) for arg in term.args])
        return Lam(self.normalize(term.body)) if type(term) is Lam else term

    def apply(self, head: Term, args: Sequence[Term]) -> Term:
        used = 0
        while type(head) is Lam and used < len(args) and type(args[used]) is not Splice:
            self.nesting += 1
            head = self.substitute(head.body, 0, args[used])
            self.nesting -= 1
            used += 1
        if used and used == len(args):
            return head
        if type(head) is App:
            return App(head.head, (*head.args, *args[used:]))
        return App(head, tuple(args[used:]))

    def substitute(self, term: Term, depth: int, value: Term) -> Term:
        """Replace the variable bound `depth` lambdas up, whose binder goes away."""
        self.steps += 1
        if self.steps > MAX_STEPS or self.nesting > MAX_DEPTH:
            raise SemparseError("reducing the meaning does not end; look for a function applied to itself")
        if type(term) is App:
            args = [self.substitute(arg, depth, value) for arg in term.args]
            return self.apply(self.substitute(term.head, depth, value), args)
        if type(term) is Lam:
            return Lam(self.substitute(term.body, depth + 1, value))
        if type(term) is Var and term.depth >= depth:
            return self.shift(value, depth, 0) if term.depth == depth else Var(term.depth - 1)
        return term

    def shift(self, term: Term, by: int, bound: int) -> Term:
        """Move a term under `by` more lambdas."""
        self.steps += 1
        if type(term) is App:
            args = [self.shift(arg, by, bound) for arg in term.args]
            return App(self.shift(term.head, by, bound), tuple(args))
        if type(term) is Lam:
            return Lam(self.shift(term.body, by, bound + 1))
        return Var(term.depth + by) if type(term) is Var and term.depth >= bound else term
