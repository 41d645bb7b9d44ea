"""The best derivations with distinct meanings, found lazily in a filled chart.

This is Algorithm 3 of Huang and Chiang (2005), "Better k-best parsing", except that each cell keeps one item for
each meaning. It serves k-best lists, the best wrong meaning, and GEN(x, d), where items with equal values merge.
A derivation is measured by its *regret*: how far it scores below the best of its symbol and span.
"""

import math
from collections.abc import Callable, Hashable, Iterator
from heapq import heapify, heappop, heappush

import numpy as np

from ..logic.terms import Term
from ..syntax.binary import NONE
from ..syntax.scanner import Sentence
from ..syntax.tables import SOURCE, WEIGHT, Ints, Tables
from .chart import Chart
from .derivations import Reader
from .subgrammar import Subgrammar

Key = Callable[[Term], Hashable | None]
"""Items whose meanings have the same key merge. A key of None rules the meaning out."""
Place = tuple[int, int, int]
"""(symbol, start, end)"""


class Item:
    __slots__ = ("place", "regret", "routes", "values")

    def __init__(self, place: Place, regret: float, values: list[Term]) -> None:
        self.place, self.regret, self.values = place, regret, values
        self.routes: list[tuple[int, Item | None, Item | None]] = []
        """(rule row, left, right) for each derivation that merged here, best first."""

    @property
    def term(self) -> Term:
        return self.values[0]


class _Queue:
    """One place's items so far, and its candidates: (least regret, edge, left rank, right rank)."""

    __slots__ = ("by_key", "candidates", "edges", "items", "regrets")

    def __init__(self, edges: list[list[int]], scores: list[float]) -> None:
        best = max(scores)
        self.edges = edges
        self.regrets = [round(best - score, 9) for score in scores]
        self.candidates = [(regret, edge, 0, 0) for edge, regret in enumerate(self.regrets)]
        heapify(self.candidates)
        self.items: list[Item] = []
        self.by_key: dict[Hashable, Item] = {}

    def least_regret(self, rank: int) -> float:
        if rank < len(self.items):
            return self.items[rank].regret
        return self.candidates[0][0] if self.candidates else math.inf


class _OutOfEffort(Exception):
    pass


class Search:
    def __init__(self, chart: Chart, reader: Reader, sentence: Sentence, key: Key, effort: float) -> None:
        """`effort` is how many candidates may be tried; it can be raised between calls of `items`."""
        self.chart, self.reader, self.sentence, self.key, self.effort = chart, reader, sentence, key, effort
        self.make = reader.maker(sentence)
        self.root = (len(chart.tables.symbols) - 2, 0, chart.length)
        self.queues: dict[Place, _Queue] = {}

    def items(self, limit: float = math.inf) -> Iterator[Item]:
        """Whole parses, best first, until their regret passes the limit or the effort is spent."""
        rank = 0
        try:
            while self.chart.parses and (item := self.item(self.root, rank, limit)):
                yield item
                rank += 1
        except _OutOfEffort:
            return

    @property
    def complete(self) -> bool:
        """Whether every derivation has been seen."""
        return not any(queue.candidates for queue in self.queues.values())

    def item(self, place: Place, rank: int, limit: float) -> Item | None:
        if (queue := self.queues.get(place)) is None:
            queue = self.queues[place] = _Queue(*self.chart.edges(*place))
        candidates, (_, start, end) = queue.candidates, place
        while len(queue.items) <= rank:
            if not candidates or candidates[0][0] > limit:
                return None
            if self.effort <= 0:
                raise _OutOfEffort
            self.effort -= 1
            bound, edge, left_rank, right_rank = candidates[0]
            (row, split), regret = queue.edges[edge], queue.regrets[edge]
            left = right = None
            ready = True
            if row >= 0:
                left_symbol, right_symbol, source = self.reader.rows[row]
                left = self.item(below := (left_symbol, start, split), left_rank, limit - regret)
                regret += left.regret if left else self.queues[below].least_regret(left_rank)
                if left and right_symbol != NONE:
                    right = self.item(below := (right_symbol, split, end), right_rank, limit - regret)
                    regret += right.regret if right else self.queues[below].least_regret(right_rank)
                ready = left is not None and (right is not None or right_symbol == NONE)
            heappop(candidates)
            if not ready or regret > bound + 1e-9:  # The bound was too hopeful: wait for a later turn.
                if regret < math.inf:
                    least = regret if ready else max(regret, math.nextafter(limit, math.inf))
                    heappush(candidates, (least, edge, left_rank, right_rank))
                continue
            if left:
                values = left.values + right.values if right else left.values[:]
                if self.reader.acts[source]:
                    self.reader.act(source, values, start, end, self.make)
                if left.values and right_rank == 0:
                    heappush(candidates, (regret, edge, left_rank + 1, 0))
                if right and right.values:
                    heappush(candidates, (regret, edge, left_rank, right_rank + 1))
            else:
                values = [self.sentence.names[-2 - row].term] if row < -1 else []
            if None not in (key := tuple(map(self.key, values))):
                if key not in queue.by_key:
                    queue.items.append(Item(place, regret, values))
                    queue.by_key[key] = queue.items[-1]
                queue.by_key[key].routes.append((row, left, right))
                if not values:  # Words with no meaning of their own need only their best derivation.
                    candidates.clear()
        return queue.items[rank] if queue.items[rank].regret <= limit + 1e-9 else None

    def steps(self, item: Item) -> Ints:
        """The item's best derivation, as the kernels give one."""
        rules, steps, stack = self.chart.tables.rules, [], [item]
        while stack:
            item = stack.pop()
            (row, left, right), (symbol, start, end) = item.routes[0], item.place
            source, weight = (rules[row, SOURCE], rules[row, WEIGHT]) if left else (row, 0)
            steps.append((source, start, end, symbol, weight))
            stack += filter(None, (left, right))
        return np.array(steps[::-1], np.int32)

    def forest(self, roots: list[Item]) -> Tables:
        """A grammar of every derivation that has merged into these items."""
        result = Subgrammar(self.chart.tables)
        copies: dict[Item | None, int] = {None: NONE}

        def copy(item: Item | None) -> int:
            if item is not None and item not in copies:
                (symbol, start, end), (first, leaf, _) = item.place, item.routes[0]
                copies[item] = result.symbol(symbol, (start, end), NONE if leaf else -2 - first)
                result.rules[copies[item]] += [
                    (copy(left), copy(right), row) for row, left, right in item.routes if left
                ]
            return copies[item]

        return result.finish(result.gather(result.symbol(self.root[0]), list(map(copy, roots))))
