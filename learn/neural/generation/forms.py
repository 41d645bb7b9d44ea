"""Logical forms as tokens, and the automaton that keeps a decoder's forms well-formed.

`city('new york', _)` is ` (city`, ` <`, `new`, `york`, ` >`, `_`, ` )`. A token that starts with a space is
structure. Any other is a word: part of a string, or else a constant or a number, so all three can be copied.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from ....grammar.errors import SemparseError
from ....grammar.logic.reading import NUMERAL
from ....grammar.logic.terms import App, Lam, Term, Text, Var, number, subterms
from .tokens import END, UNKNOWN

CALL, CLOSE, QUOTE, UNQUOTE, LAMBDA = " (", " )", " <", " >", " \\"
VARIABLE, CONSTANT, STRING = " #", " `", " '"
"""These, like `CALL`, are followed by what they mark."""


def tokens_of(term: Term, split: Callable[[str], Sequence[str]]) -> list[str]:
    """`split` gives the words of a string."""
    if type(term) is App:
        return [
            CALL + _atom_token(term.head),
            *(t for arg in term.args for t in tokens_of(arg, split)),
            CLOSE,
        ]
    if type(term) is Lam:
        return [LAMBDA, *tokens_of(term.body, split)]
    return [QUOTE, *split(term.value), UNQUOTE] if type(term) is Text else [_atom_token(term)]


def term_of(tokens: Iterator[str], join: Callable[[Sequence[str]], str], first: str | None = None) -> Term:
    """The inverse of `tokens_of`, for tokens that `WellFormed` allows."""
    token = next(tokens) if first is None else first
    if token.startswith(CALL):
        args = tuple(term_of(tokens, join, start) for start in iter(tokens.__next__, CLOSE))
        return App(_atom(token.removeprefix(CALL)), args)
    if token == LAMBDA:
        return Lam(term_of(tokens, join))
    return Text(join(list(iter(tokens.__next__, UNQUOTE)))) if token == QUOTE else _atom(token)


def arities_of(terms: Iterable[Term]) -> dict[str, tuple[int, int | None]]:
    """The least and the most arguments of each call's token. One that is seen with several counts has no most."""
    seen: dict[str, set[int]] = {}
    for part in (part for term in terms for part in subterms(term)):
        if type(part) is App:
            seen.setdefault(CALL + _atom_token(part.head), set()).add(len(part.args))
    return {token: (min(counts), max(counts) if len(counts) == 1 else None) for token, counts in seen.items()}


def _atom_token(term: Term) -> str:
    if type(term) is str:
        return CONSTANT + term if term.startswith(" ") or NUMERAL.fullmatch(term) else term
    if type(term) is Var:
        return f"{VARIABLE}{term.depth}"
    if type(term) is Text:
        return STRING + term.value
    if type(term) in (int, float):
        return repr(term)
    raise SemparseError("seq2seq cannot write a call whose head is itself a call; give the head a name")


def _atom(token: str) -> Term:
    mark, rest = token[:2], token[2:]
    if mark in (VARIABLE, CONSTANT, STRING):
        return Var(int(rest)) if mark == VARIABLE else rest if mark == CONSTANT else Text(rest)
    return number(token) if NUMERAL.fullmatch(token) and abs(number(token)) != math.inf else token


class Open(NamedTuple):
    """A call, lambda or string that is not finished. A state is a stack of these."""

    token: str
    args: int = 0


_DONE = (Open(" end"),)


class WellFormed:
    """Brackets and quotes close, variables are bound, and a call has as many arguments as training showed."""

    def __init__(self, names: Sequence[str], arities: Mapping[str, Sequence[int | None]]) -> None:
        self.names = names
        self.arities = {name: (arities[name][0], arities[name][1]) for name in names if name.startswith(CALL)}
        self.masks: dict[Hashable, Tensor] = {}

    def kind(self, state: tuple[Open, ...]) -> Hashable:
        """Which token may close the state, if any; whether a term may start; and how many variables are bound."""
        top = state[-1] if state else Open(LAMBDA)
        if state == _DONE or top.token == QUOTE:
            return UNQUOTE if top.token == QUOTE else self.names[END], False, 0
        bound = sum(each.token == LAMBDA for each in state)
        if top.token == LAMBDA:
            return None, True, bound
        least, most = self.arities[top.token]
        return CLOSE if top.args >= (least or 0) else None, top.args != most, bound

    def allowed(self, kind: tuple[str | None, bool, int]) -> Tensor:
        closer, starts, bound = kind
        if kind not in self.masks:
            mask = [
                name == closer
                or (closer == UNQUOTE and name[:1] != " ")
                or (starts and _starts_term(name, bound))
                for name in self.names
            ]
            mask[END], mask[UNKNOWN] = closer == self.names[END], starts or closer == UNQUOTE
            self.masks[kind] = torch.tensor(mask)
        return self.masks[kind]

    def after(self, state: tuple[Open, ...], token: int) -> tuple[Open, ...]:
        name = self.names[token] if token < len(self.names) else "a copied word"
        if name in (QUOTE, LAMBDA) or name.startswith(CALL):
            return (*state, Open(name))
        if name in (CLOSE, UNQUOTE):
            state = state[:-1]
        elif state and state[-1].token == QUOTE:
            return state
        while state and state[-1].token == LAMBDA:  # A term has ended, and so have the lambdas around it.
            state = state[:-1]
        return (*state[:-1], Open(state[-1].token, state[-1].args + 1)) if state else _DONE


def _starts_term(name: str, bound: int) -> bool:
    head = name.removeprefix(CALL)
    return int(head[2:]) < bound if head.startswith(VARIABLE) else name not in (CLOSE, UNQUOTE, "")
