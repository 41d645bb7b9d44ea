"""Binary grammars, and the transformations that let one pass fill a chart cell.

Symbols are integers. A derivation is read with a stack: each symbol leaves its children's meanings on it, and a
rule's `Action` says which productions then replace them with their own.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from graphlib import TopologicalSorter
from itertools import count
from typing import NamedTuple

from ..errors import SemparseError

CYCLE_DEPTH = 2
"""How many rules of a unary cycle may stack over one span."""
MAX_EMPTY_READINGS, MAX_EMPTY_STEPS = 1000, 20_000
NONE = -1

Fact = tuple[str, ...]
"""Something true of a rule that the learner may make features of. See `Splitter` for the kinds."""
_Empty = tuple[tuple[int, ...], tuple[Fact, ...]]
"""A derivation of no words: its productions, and its facts."""


class Action(NamedTuple):
    """Productions to apply, by number."""

    before: tuple[int, ...] = ()
    """These derive an empty left child."""
    after: tuple[int, ...] = ()
    """These derive an empty right child."""
    completes: tuple[int, ...] = ()
    """These span the whole rule."""


class Rule(NamedTuple):
    parent: int
    left: int = NONE
    right: int = NONE
    action: Action = Action()
    facts: tuple[Fact, ...] = ()
    cyclic: bool = False


class Symbol(NamedTuple):
    values: int
    """How many meanings it leaves on the stack."""
    head: str | None = None
    """The constant at the head of its meaning, where that is certain."""
    edges: str | None = None
    """The label under which its first and last words are scored."""
    terminal: int = NONE
    role: tuple[str, str] | None = None
    """For a terminal, what its words are scored as: a kind and a label."""


class BinaryGrammar(NamedTuple):
    symbols: list[Symbol]
    rules: list[Rule]
    root: int


def without_empty_rules(grammar: BinaryGrammar) -> BinaryGrammar:
    """Fold each empty derivation into a unary copy of the binary rules that could use it."""
    nullable = _derivable(grammar.rules, [])
    by_parent = defaultdict(list)
    for rule in grammar.rules:
        if {rule.left, rule.right} - {NONE} <= nullable:
            by_parent[rule.parent].append(rule)

    def derive(symbol: int, above: frozenset[int], steps: Iterator[int]) -> list[_Empty]:
        if symbol == NONE:
            return [((), ())]
        found: list[_Empty] = []
        for rule in by_parent[symbol] if symbol in nullable and symbol not in above else []:
            lefts = derive(rule.left, above | {symbol}, steps)
            rights = derive(rule.right, above | {symbol}, steps) if lefts else []
            if len(found) + len(lefts) * len(rights) > MAX_EMPTY_READINGS or next(steps) > MAX_EMPTY_STEPS:
                raise SemparseError(
                    f"a rule can match no words in more than {MAX_EMPTY_READINGS:,} ways, or through more "
                    f"than {MAX_EMPTY_STEPS:,} rules; make fewer of its parts optional"
                )
            found += [
                (first + second + rule.action.completes, facts + more + rule.facts)
                for first, facts in lefts
                for second, more in rights
            ]
        return list(dict.fromkeys(found))

    @cache
    def empties(symbol: int) -> list[_Empty]:
        return derive(symbol, frozenset(), count())

    rules = [rule for rule in grammar.rules if rule.left != NONE]
    for parent, left, right, action, facts, cyclic in [rule for rule in rules if rule.right != NONE]:
        for program, more in empties(left):
            rules.append(Rule(parent, right, NONE, action._replace(before=program), facts + more, cyclic))
        for program, more in empties(right):
            rules.append(Rule(parent, left, NONE, action._replace(after=program), facts + more, cyclic))
    return grammar._replace(rules=rules)


def without_cycles(grammar: BinaryGrammar) -> BinaryGrammar:
    """Give a symbol one copy for each number of cyclic rules that can lie under it in a cell."""
    unary = defaultdict(list)
    for rule in grammar.rules:
        if rule.right == NONE:
            unary[rule.left].append(rule)
    symbols = list(grammar.symbols)
    bottom = {rule.parent for rule in grammar.rules if rule.right != NONE}
    bottom.update(number for number, symbol in enumerate(symbols) if symbol.terminal != NONE)
    copies: dict[int, dict[int, int]] = defaultdict(dict, {symbol: {0: symbol} for symbol in sorted(bottom)})
    rules, agenda = [], [(symbol, 0) for symbol in copies]
    for symbol, depth in agenda:
        child = copies[symbol][depth]
        for parent, _, _, action, facts, cyclic in unary[symbol]:
            if (deeper := depth + cyclic) <= CYCLE_DEPTH:
                if deeper not in copies[parent]:
                    copies[parent][deeper] = len(symbols)
                    symbols.append(symbols[parent])
                    agenda.append((parent, deeper))
                rules.append(Rule(copies[parent][deeper], child, NONE, action, facts))
    unions = {}
    for symbol, by_depth in list(copies.items()):
        if len(by_depth) > 1:
            unions[symbol] = len(symbols)
            symbols.append(Symbol(symbols[symbol].values, symbols[symbol].head))
            rules += [Rule(unions[symbol], copy) for copy in by_depth.values()]
        elif by_depth:
            (unions[symbol],) = by_depth.values()
    rules += [
        rule._replace(left=unions[rule.left], right=unions[rule.right])
        for rule in grammar.rules
        if rule.left in unions and rule.right in unions
    ]
    return BinaryGrammar(symbols, rules, unions.get(grammar.root, grammar.root))


def in_chart_order(grammar: BinaryGrammar) -> BinaryGrammar:
    """Drop what is useless, and number the rest: terminals first, children before parents, the root last."""
    leaves = [number for number, symbol in enumerate(grammar.symbols) if symbol.terminal != NONE]
    productive = _derivable(grammar.rules, leaves) | {NONE}
    by_parent = defaultdict(list)
    for rule in grammar.rules:
        if rule.left in productive and rule.right in productive:
            by_parent[rule.parent].append(rule)
    used, rules = [grammar.root], []
    seen = {grammar.root, NONE}
    for symbol in used:
        for rule in by_parent[symbol]:
            rules.append(rule)
            for child in (rule.left, rule.right):
                if child not in seen:
                    seen.add(child)
                    used.append(child)
    below = {symbol: [rule.left for rule in by_parent[symbol] if rule.right == NONE] for symbol in used}
    inner = [s for s in TopologicalSorter(below).static_order() if by_parent[s] and s != grammar.root]
    leaves = sorted(seen.intersection(leaves), key=lambda leaf: (grammar.symbols[leaf].terminal, leaf))
    order = [*leaves, *inner, grammar.root]
    new = {symbol: number for number, symbol in enumerate(order)} | {NONE: NONE}
    rules = [
        Rule(new[rule.parent], new[rule.left], new[rule.right], rule.action, rule.facts) for rule in rules
    ]
    return BinaryGrammar([grammar.symbols[symbol] for symbol in order], rules, len(order) - 1)


def _derivable(rules: Sequence[Rule], given: Iterable[int]) -> set[int]:
    """The symbols that derive some string of the given ones, in time linear in the rules."""
    waiting = defaultdict(list)
    for rule in rules:
        waiting[rule.left].append(rule)
        if rule.right != NONE:
            waiting[rule.right].append(rule)
    agenda = [NONE, *given]
    found = set(agenda)
    for symbol in agenda:
        for rule in waiting[symbol]:
            if rule.parent not in found and rule.left in found and rule.right in found:
                found.add(rule.parent)
                agenda.append(rule.parent)
    return found - {NONE}
