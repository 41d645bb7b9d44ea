"""Small grammars cut from a compiled one, which share its scores."""

from collections.abc import Sequence

import numpy as np

from ..syntax.binary import NONE
from ..syntax.tables import (
    EDGES,
    END,
    ENTRY,
    GIVEN,
    INNER,
    ROLE,
    SOURCE,
    START,
    TERMINAL,
    WEIGHT,
    Tables,
    pack,
)

Span = tuple[int, int] | None


class Subgrammar:
    """Its symbols are copies of the original's, each perhaps tied to one span or one lexicon entry."""

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.leaves = int(tables.symbols[:, TERMINAL].searchsorted(INNER))
        # (is not a terminal, original, is a union, start, end, entry), which sorts into chart order.
        self.symbols: list[tuple[bool, int, bool, int, int, int]] = []
        self.rules: list[list[tuple[int, int, int]]] = []
        """For each symbol: left child, right child, and the row of the original rule."""

    def symbol(self, original: int, span: Span = None, entry: int = NONE) -> int:
        self.symbols.append((original >= self.leaves, original, False, *(span or (NONE, NONE)), entry))
        self.rules.append([])
        return len(self.symbols) - 1

    def gather(self, symbol: int, copies: Sequence[int]) -> int:
        """Let a symbol also stand for these other copies of its original."""
        original = self.symbols[symbol][1]
        if self.rules[symbol]:
            copies = [*copies, self.symbol(original)]
            self.rules[-1] = self.rules[symbol]
        self.symbols[symbol] = (True, original, True, NONE, NONE, NONE)
        self.rules[symbol] = [(copy, NONE, NONE) for copy in copies]
        return symbol

    def finish(self, root: int) -> Tables:
        used, seen = [root], {root, NONE}
        for symbol in used:
            for left, right, _ in self.rules[symbol]:
                for child in (left, right):
                    if child not in seen:
                        seen.add(child)
                        used.append(child)
        used.sort(key=self.symbols.__getitem__)
        new = dict(zip(used, range(len(used)), strict=True)) | {NONE: NONE}
        _, original, union, start, end, entry = np.array(
            [self.symbols[symbol] for symbol in used], np.int32
        ).T
        symbols = self.tables.symbols[original, :GIVEN]
        symbols[union == 1, TERMINAL] = INNER
        symbols[union == 1, ROLE : EDGES + 1] = NONE
        symbols[:, ENTRY] = entry
        symbols[:, START] = np.where(start == NONE, symbols[:, START], start)
        symbols[:, END] = np.where(end == NONE, symbols[:, END], end)
        flat = [
            each
            for s in used
            for left, right, row in self.rules[s]
            for each in (new[s], new[left], new[right], row)
        ]
        rules = np.array(flat, np.int32).reshape(-1, 4)
        rows = rules[:, WEIGHT].copy()
        rules[:, WEIGHT] = np.where(rows == NONE, 0, self.tables.rules[rows, WEIGHT])
        tables = pack(symbols, rules)
        sources = np.where(rows == NONE, NONE, self.tables.rules[rows, SOURCE])
        tables.rules[:, SOURCE] = sources[tables.rules[:, SOURCE]]
        return tables
