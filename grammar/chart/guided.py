"""Find the forms that have a given denotation, in a grammar whose rules may take any words.

There one form has thousands of derivations, and `Search` would meet each value again in every span. This search
leaves the words out. It sums up a sentence's chart as the chance of each label under each other, and runs A* from
the leaves upwards (Knuth 1977, "A generalization of Dijkstra's algorithm") over pairs of a label and a value, so
forms with the same value share all further work (Pasupat and Liang 2016). It is approximate: the chart then
scores the forms that it finds.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import cache
from heapq import heappop, heappush, nsmallest
from itertools import count, product
from typing import Any

import numpy as np

from ..executor import StepExecutor
from ..logic.terms import App, Term, Text
from ..syntax.compiler import Compiled
from ..syntax.rules import Production, entry_label
from ..syntax.scanner import Sentence
from ..syntax.tables import Floats, Ints

MARGIN = 7.0
"""Forms that cost this much more than the best right one are not looked for. Costs are negative log chances."""
FLATTENING = 0.7
"""The power that the model's chances are raised to, so that the search looks beyond what it already believes."""
ANY_PLACE, ANY_LABEL = 0.02, 1e-3
"""Smoothing: a label that is likely somewhere may be anywhere, and no label is ruled out."""
PARTNERS = 40
"""How many other arguments each argument of a binary constant is tried with."""
TOP = 0


class Outline:
    """A grammar without its words: which label may be which argument of which. Label 0 is the top."""

    def __init__(self, compiled: Compiled, productions: Sequence[Production]) -> None:
        labels, pairs, uses = {"": TOP}, dict[tuple[int, int, int], int](), []
        self.constants = {p.meaning for p in productions if type(p.meaning) is str}
        for weight, facts in enumerate(compiled.facts):
            found = [("", "1", fact[1]) for fact in facts if fact[0] == "top"]
            found += [(fact[1], fact[2], fact[3]) for fact in facts if fact[0] == "child"]
            for meaning in (productions[int(fact[1])].meaning for fact in facts if fact[0] == "rule"):
                for place, arg in enumerate(meaning.args if type(meaning) is App else (), 1):
                    if type(arg) is str and type(meaning) is App:
                        found.append((str(meaning.head), str(place), arg))
                        self.constants.add(arg)
            for parent, position, child in found:
                above, below = (labels.setdefault(label, len(labels)) for label in (parent, child))
                uses.append((weight, pairs.setdefault((above, int(position) - 1, below), len(pairs))))
        self.labels, self.numbers, self.pairs = list(labels), labels, list(pairs)
        self.weight_of, self.pair_of = np.array(uses).T
        self.parent, self.place, self.child = np.array(list(pairs)).T
        self.slot = 2 * self.parent + self.place
        self.arities = np.zeros(len(labels), int)
        np.maximum.at(self.arities, self.parent, self.place + 1)
        self.above = [np.flatnonzero((self.child == n) & (self.parent != TOP)) for n in range(len(labels))]

    def costs(self, expected_uses: Floats) -> Floats:
        """Each pair's cost, from the expected use of each rule weight in a sentence."""
        seen = np.bincount(self.pair_of, expected_uses[self.weight_of])
        anywhere = np.bincount(self.child, seen)[self.child] + ANY_LABEL
        anywhere /= np.bincount(self.slot, anywhere)[self.slot]
        filled = np.bincount(self.slot, seen)[self.slot]
        chances = (seen + ANY_PLACE * (filled + 0.01) * anywhere) ** FLATTENING
        costs: Floats = 0.05 - np.log(chances / np.bincount(self.slot, chances)[self.slot])
        return costs


class _Item:
    __slots__ = ("below", "cost", "label", "routes", "value")

    def __init__(self, label: int, value: Any, cost: float, below: frozenset[Hashable]) -> None:
        self.label, self.value, self.cost, self.below = label, value, cost, below
        self.routes: list[tuple[float, Term, tuple[_Item, ...]]] = []
        """(own cost, head or leaf, arguments) for each way to build it."""


class GuidedSearch:
    def __init__(
        self,
        outline: Outline,
        sentence: Sentence,
        expected_uses: Floats,
        executor: StepExecutor,
        expected: Any,
    ) -> None:
        self.outline, self.executor, self.expected = outline, executor, expected
        self.costs = outline.costs(expected_uses)
        terms = dict.fromkeys(name.term for name in sentence.names)
        leaves = [(entry_label(term), term) for term in terms] + sorted((c, c) for c in outline.constants)
        self.leaves = [(outline.numbers[label], term) for label, term in leaves if label in outline.numbers]
        self.endings = np.full(len(outline.labels), math.inf)
        """The cost of each label at the top."""
        for pair in np.flatnonzero(outline.parent == TOP).tolist():
            if executor.may_give(outline.labels[outline.child[pair]], expected):
                self.endings[outline.child[pair]] = self.costs[pair]
        self.estimate()
        self.parents = cache(self._parents)
        self.items: dict[tuple[int, Hashable], _Item] = {}
        self.agenda: list[tuple[float, int, Callable[..., None], tuple[Any, ...]]] = []
        self.order = count()
        self.arguments: dict[tuple[int, int], list[tuple[float, _Item]]] = defaultdict(list)
        self.right: list[tuple[float, _Item]] = []
        self.limit = math.inf
        self.given: set[Hashable] = set()
        self.wants_nothing = executor.is_trivial(expected)

    def estimate(self) -> None:
        """A*'s heuristic: the least that the rest of a form can cost, around each label and around each pair."""
        outline, size = self.outline, len(self.outline.labels)
        inside = np.full(size, math.inf)
        inside[[label for label, _ in self.leaves]] = 0
        slots = np.zeros((size, 2))
        for _ in range(4):
            slots = np.where(np.arange(2) < outline.arities[:, None], math.inf, 0.0)
            np.minimum.at(slots.reshape(-1), outline.slot, self.costs + inside[outline.child])
            inside = np.where(outline.arities > 0, np.minimum(inside, slots.sum(1)), inside)
        steps = self.costs + slots[outline.parent, 1 - outline.place]
        outside = self.endings.copy()
        for _ in range(5):
            np.minimum.at(outside, outline.child, steps + outside[outline.parent])
        self.outside, self.remaining = outside.tolist(), steps + outside[outline.parent]

    def _parents(self, label: int) -> tuple[list[float], Ints]:
        """The pairs that have a label as their child, cheapest first, after the least remaining cost of each."""
        pairs = self.outline.above[label]
        pairs = pairs[self.remaining[pairs] < math.inf]
        pairs = pairs[self.remaining[pairs].argsort(kind="stable")]
        return self.remaining[pairs].tolist(), pairs

    def forms(self, effort: int, wanted: int) -> list[Term]:
        """Up to `wanted` right forms, likeliest first, of those found in `effort` steps."""
        for label, term in self.leaves:
            value = (
                self.executor.step(term, ())
                if type(term) is str
                else term.value
                if type(term) is Text
                else term
            )
            self.add(label, value, 0.0, term, ())
            self.given.add(value)
        agenda = self.agenda
        for _ in range(effort):
            if not agenda or agenda[0][0] > self.limit:
                break
            _, _, action, args = heappop(agenda)
            action(*args)
        known: dict[_Item, list[tuple[float, Term]]] = {}

        def best(item: _Item) -> list[tuple[float, Term]]:
            if item not in known:
                known[item] = []  # A route that leads back here adds nothing.
                found = [
                    (
                        own + sum(cost for cost, _ in parts),
                        App(head, tuple(t for _, t in parts)) if args else head,
                    )
                    for own, head, args in item.routes
                    if own + sum(arg.cost for arg in args) <= item.cost + MARGIN
                    for parts in product(*(best(arg)[: wanted // len(args) ** 3 + 1] for arg in args))
                ]
                known[item] = nsmallest(wanted, found, key=lambda each: each[0])
            return known[item]

        ranked = nsmallest(wanted, self.right, key=lambda each: each[0] + each[1].cost)
        found = [(ending + cost, term) for ending, item in ranked for cost, term in best(item)]
        return [
            term for cost, term in nsmallest(wanted, found, key=lambda each: each[0]) if cost <= self.limit
        ]

    def add(self, label: int, value: Any, own: float, head: Term, args: tuple[_Item, ...]) -> None:
        if value is None:
            return
        is_idle = args and (value in self.given or any(value in arg.below for arg in args))
        if is_idle and not self.executor.is_trivial(value):
            return  # A shorter form has this value, and is part of this one.
        cost = own + sum(arg.cost for arg in args)
        if (item := self.items.get(key := (label, value))) is None:
            below = frozenset([value]).union(*(arg.below for arg in args))
            item = self.items[key] = _Item(label, value, cost, below)
            if (ending := self.endings[label]) < math.inf and self.executor.same(value, self.expected):
                self.right.append((float(ending), item))
                self.limit = min(self.limit, cost + ending + MARGIN)
            if self.wants_nothing or not self.executor.is_trivial(value):
                self.schedule(item, 0)
        item.routes.append((own, head, args))

    def schedule(self, item: _Item, rank: int) -> None:
        if rank < len(remaining := self.parents(item.label)[0]):
            heappush(self.agenda, (item.cost + remaining[rank], next(self.order), self.extend, (item, rank)))

    def extend(self, item: _Item, rank: int) -> None:
        """Put an item under its next parent."""
        self.schedule(item, rank + 1)
        pair = self.parents(item.label)[1][rank]
        cost, (parent, place, _) = self.costs.item(pair), self.outline.pairs[pair]
        if self.outline.arities[parent] == 1:
            self.apply(parent, cost, (item,))
            return
        self.arguments[parent, place].append((cost, item))
        for other_cost, other in self.arguments[parent, 1 - place][:PARTNERS]:
            bound = cost + item.cost + other_cost + other.cost + self.outside[parent]
            if bound <= self.limit and other.value is not item.value:
                args = (other, item) if place else (item, other)
                heappush(
                    self.agenda, (bound, next(self.order), self.apply, (parent, cost + other_cost, args))
                )

    def apply(self, label: int, cost: float, args: tuple[_Item, ...]) -> None:
        head = self.outline.labels[label]
        self.add(label, self.executor.step(head, tuple([arg.value for arg in args])), cost, head, args)
