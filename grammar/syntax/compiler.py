"""Compile rules to the arrays that the chart runs on."""

from collections.abc import Container, Mapping
from typing import NamedTuple

import numpy as np

from .binary import NONE, BinaryGrammar, Fact, in_chart_order, without_cycles, without_empty_rules
from .rules import Rules
from .splitting import Splitter
from .tables import AT_END, INNER, Tables, pack

FIRST, LAST = "first", "last"
"""The roles of the tokens at the edges of a phrase."""


class Compiled(NamedTuple):
    binary: BinaryGrammar
    tables: Tables
    facts: list[tuple[Fact, ...]]
    """What each of the rule weights stands for."""
    roles: list[tuple[str, str]]
    """What each column of the token scores stands for: a role and a label."""
    first_order: bool
    """Whether no lambda is ever applied, so that meanings can be run backwards."""


def compile_rules(
    rules: Rules, terminals: Mapping[str, Mapping[str, int]], wide: Container[int], anchored: bool
) -> Compiled:
    """`wide` holds the terminals that may match several tokens. An `anchored` root spans the whole sentence."""
    splitter = Splitter(rules, terminals)
    grammar = in_chart_order(without_cycles(without_empty_rules(splitter.split())))
    facts: dict[tuple[Fact, ...], int] = {(): 0}
    rows = [(r.parent, r.left, r.right, facts.setdefault(r.facts, len(facts))) for r in grammar.rules]
    roles: dict[tuple[str, str], int] = {}
    narrow = _narrow(grammar, wide)
    starts, ends = (_anchored(grammar, side) if anchored else set() for side in (0, 1))
    symbols = []
    for number, symbol in enumerate(grammar.symbols):
        role = edges = NONE
        if symbol.role:
            role = roles.setdefault(tuple(symbol.role), len(roles))  # type: ignore[arg-type]
        if symbol.edges:
            edges = roles.setdefault((FIRST, symbol.edges), len(roles))
            roles.setdefault((LAST, symbol.edges), len(roles))
        terminal = INNER if symbol.terminal == NONE else symbol.terminal
        start, end = 0 if number in starts else NONE, AT_END if number in ends else NONE
        symbols.append((terminal, role, edges, narrow[number], start, end, NONE))
    tables = pack(np.array(symbols, np.int32), np.array(rows, np.int32).reshape(-1, 4))
    return Compiled(grammar, tables, list(facts), list(roles), splitter.first_order)


def _narrow(grammar: BinaryGrammar, wide: Container[int]) -> list[bool]:
    narrow = [symbol.terminal not in wide for symbol in grammar.symbols]
    for rule in sorted(grammar.rules, key=lambda rule: rule.parent):
        narrow[rule.parent] &= rule.right == NONE and narrow[rule.left]
    return narrow


def _anchored(grammar: BinaryGrammar, side: int) -> set[int]:
    """The symbols that are only of use at the sentence's start (side 0) or end (side 1)."""
    children: list[list[int]] = [[] for _ in grammar.symbols]
    free = set()
    for parent, left, right, *_ in grammar.rules:
        children[parent] += (left,) if right == NONE else (left, right)
        if right != NONE:
            free.add((right, left)[side])
    agenda = list(free)
    for symbol in agenda:
        new = set(children[symbol]) - free
        free |= new
        agenda += new
    return set(range(len(grammar.symbols))) - free
