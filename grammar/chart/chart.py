"""One sentence's chart, and the best derivations of many."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..errors import SemparseError
from ..syntax.scanner import Batch
from ..syntax.tables import FIRST_PARENT, LEFT, PARENT, RIGHT, Floats, Ints, Tables
from . import kernels
from .jit import expect_work
from .kernels import MAX_EXPONENT, cell_of

MAX_ITEMS = 40_000_000
"""Cells times symbols. At 8 bytes each, this bounds a chart's memory."""


class Scores:
    """What the learner tells the chart: a score for each rule weight, and for each token in each role."""

    def __init__(self, weights: Floats, tokens: Floats) -> None:
        self.weights, self.tokens = weights, tokens

    @cached_property
    def exponentials(self) -> Floats:
        return np.exp(np.minimum(self.weights, MAX_EXPONENT))

    def with_tokens(self, tokens: Floats) -> "Scores":
        scores = Scores(self.weights, tokens)
        scores.exponentials = self.exponentials
        return scores

    def in_semiring(self, summing: bool) -> tuple[Floats, Floats]:
        return self.exponentials if summing else self.weights, self.tokens


class Counts(NamedTuple):
    """How often each of the scores is used: the gradient with respect to them."""

    weights: Floats
    tokens: Floats

    @classmethod
    def like(cls, scores: Scores) -> "Counts":
        return cls(np.zeros(len(scores.weights)), np.zeros(scores.tokens.shape))

    def add(self, tables: Tables, steps: Ints, amount: float) -> None:
        kernels.tally(tables.symbols, steps, amount, *self)


def check_size(tables: Tables, length: int) -> None:
    if cell_of(0, length + 1) * len(tables.symbols) > MAX_ITEMS:
        most = math.isqrt(2 * MAX_ITEMS // len(tables.symbols)) - 1
        raise SemparseError(f"the utterance has {length} tokens, and the limit for this grammar is {most}")


def _storage(tables: Tables, lengths: list[int]) -> Floats:
    symbols, rules = len(tables.symbols), len(tables.rules)
    expect_work(sum(n * n * (3 * symbols + rules + n * symbols // 8) for n in lengths))
    return np.empty((cell_of(0, max(lengths, default=0) + 1), symbols))


class Chart:
    """`value` is the best derivation's score or, when summing, the logarithm of the total over all."""

    def __init__(self, tables: Tables, scores: Scores, hits: Ints, summing: bool = False) -> None:
        self.tables, self.length = tables, len(scores.tokens)
        self.cells = _storage(tables, [self.length])
        self.arrays = (*tables, *scores.in_semiring(summing), hits, self.cells)
        self.value = kernels.inside(*self.arrays, summing)
        self.parses = math.isfinite(self.value)

    def best(self) -> Ints:
        """The steps of the best derivation, in a chart that parses and does not sum."""
        steps, used = kernels.backtrace(*self.arrays, np.empty((64, 5), np.int32), 0)
        return steps[:used]

    def expect(self, counts: Counts, amount: float, negligible: float = 1e-4) -> None:
        """Add to the counts the expected use of each score, in a chart that parses and sums."""
        kernels.outside(*self.arrays, amount, negligible, *counts)

    @cached_property
    def _buffers(self) -> tuple[Ints, Floats]:
        room = int(np.diff(self.tables.symbols[:, FIRST_PARENT]).max()) * self.length + len(self.arrays[4])
        return np.empty((room, 2), np.int32), np.empty(room)

    def edges(self, symbol: int, start: int, end: int) -> tuple[list[list[int]], list[float]]:
        """The (rule, split) pairs that build an item, with the best score of each, less a constant."""
        edges, values = self._buffers
        expect_work(50)
        found = kernels.edges_of(*self.arrays, False, symbol, start, end, edges, values)
        return edges[:found].tolist(), values[:found].tolist()

    def has(self, symbol: int, start: int, end: int) -> bool:
        return bool(self.cells[cell_of(start, end), symbol] > -math.inf)

    def progress(self) -> int:
        """How many tokens, from the first, some sentence of the grammar begins with."""
        parents, lefts, rights = (self.tables.rules[:, column] for column in (PARENT, LEFT, RIGHT))
        root, binary = len(self.tables.symbols) - 2, rights >= 0
        wanted = np.zeros((self.length + 1, root + 1), bool)  # The symbols that may start at each token.
        wanted[0, root], reached = True, 0
        for start in range(self.length):
            while not wanted[start, below := lefts[wanted[start, parents]]].all():
                wanted[start, below] = True
            useful = binary & wanted[start, parents]
            for end in range(start + 1, self.length + 1) if wanted[start].any() else ():
                found = self.cells[cell_of(start, end), :-1] > -math.inf
                wanted[end, rights[useful & found[lefts]]] = True
                reached = max(reached, end) if (found & wanted[start]).any() else reached
        return reached


def parse_all(
    tables: Tables, scores: Scores, batch: Batch, summing: bool = False
) -> tuple[Floats, Ints, Ints]:
    """As `Chart.value` and `Chart.best`, for a batch: the values, all steps, and where each one's steps start."""
    cells = _storage(tables, np.diff(batch.token_offsets).tolist())
    arrays = (*tables, *scores.in_semiring(summing), batch.hits, cells)
    return kernels.parse_all(*arrays, summing, batch.token_offsets, batch.hit_offsets)
