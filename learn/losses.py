"""The losses. Each adds φ(x, y) − φ(x, ỹ), or its expectation, to the counts that the update then follows."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from ..grammar.chart.chart import Chart, Counts, Scores
from ..grammar.grammar import Grammar
from ..grammar.syntax.splitting import COPY, NAME
from ..grammar.syntax.tables import Floats, Ints
from .supervision import Target


class Outcome(NamedTuple):
    loss: float
    right: bool
    """Whether the weights, before the update, parsed the example correctly."""


class LabelCost:
    """A cost that splits over the chart: 1 for each parent-child pair, and each copied or named token, that the
    right derivations lack. It depends only on the meaning, so another route to the right one costs nothing."""

    def __init__(self, grammar: Grammar) -> None:
        pairs: dict[tuple[str, ...], int] = {}
        parts = [
            (weight, pairs.setdefault(fact, len(pairs)))
            for weight, facts in enumerate(grammar.compiled.facts)
            for fact in facts
            if fact[0] in ("child", "top")
        ]
        self.weight_of, self.pair_of = np.array(parts).T
        self.meant = np.array([role in (COPY, NAME) for role, _ in grammar.compiled.roles])

    def pairs(self, counts: Counts) -> Floats:
        """How often each parent-child pair is used."""
        return np.bincount(self.pair_of, counts.weights[self.weight_of]).astype(float)

    def added(self, scores: Scores, gold: Counts) -> Scores:
        absent = self.pairs(gold) == 0
        costs = np.bincount(self.weight_of, absent[self.pair_of], len(scores.weights))
        return Scores(scores.weights + costs, scores.tokens + (self.meant & (gold.tokens == 0)))


def likelihood(target: Target, scores: Scores, counts: Counts, effort: int) -> Outcome | None:
    """−log P(target | x), summed over the latent derivations: the warm start. None if none is found.

    The hinge loss commits to one derivation of the target, which locks in early mistakes. This does not.
    """
    tables, hits = target.grammar.tables, target.hits
    everything, gold = Chart(tables, scores, hits, summing=True), target.fixed
    if not everything.parses:
        return None
    if target.searched:
        chart = Chart(tables, scores, hits)
        if everything.value - chart.value < 0.02 and target.is_right(chart.best()):
            return Outcome(0.0, True)
        gold = target.forest(chart, effort)
    if gold is None or not (right := Chart(gold, scores, hits, summing=True)).parses:
        return None
    loss = everything.value - right.value
    if loss < 1e-3:
        return Outcome(0.0, True)
    right.expect(counts, 1.0)
    everything.expect(counts, -1.0)
    return Outcome(loss, loss < math.log(2))


class Hinge:
    """max over y' in GEN(x) of [Score(y') + c] − max over y in GEN(x, target) of Score(y)."""

    def __init__(self, grammar: Grammar, cost: LabelCost | None) -> None:
        """With no `cost`, c is 1 for any wrong meaning."""
        self.tables, self.cost = grammar.tables, cost

    def __call__(self, target: Target, scores: Scores, counts: Counts) -> Outcome | None:
        chart = cache(lambda: Chart(self.tables, scores, target.hits))
        if not target.searched:
            if target.fixed is None or not (restricted := Chart(target.fixed, scores, target.hits)).parses:
                return None
            counts.add(target.fixed, restricted.best(), 1.0)
            gold_score = restricted.value
        elif not chart().parses:
            return None
        elif target.is_right(steps := chart().best()):
            counts.add(self.tables, steps, 1.0)
            gold_score = chart().value
        elif item := target.first_right(search := target.search(chart(), pruning=True)):
            counts.add(self.tables, search.steps(item), 1.0)
            gold_score = chart().value - item.regret
        else:
            return None
        rival = None
        if self.cost:
            raised = Chart(self.tables, self.cost.added(scores, counts), target.hits)
            if raised.value <= gold_score + 1e-9:
                return Outcome(0.0, True)
            rival = None if target.is_right(steps := raised.best()) else (steps, raised.value)
        right = target.is_right(best := chart().best())
        if rival is None and not right:
            rival = best, chart().value + 1
        elif rival is None and not self.cost:
            rival = self.wrong_meaning(target, chart())
        if rival is None or rival[1] <= gold_score + 1e-9:
            return Outcome(0.0, right)
        counts.add(self.tables, rival[0], -1.0)
        return Outcome(rival[1] - gold_score, right)

    def wrong_meaning(self, target: Target, chart: Chart) -> tuple[Ints, float] | None:
        """ỹ under the 0/1 cost: the best wrong meaning, if it is within the margin of the right one."""
        search = target.search(chart, pruning=False)
        for item in search.items(1.0):
            if not target.is_right(steps := search.steps(item)):
                return steps, chart.value - item.regret + 1
        return None
