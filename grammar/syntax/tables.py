"""A binary grammar as the two integer arrays that the kernels read."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int32]
Floats = NDArray[np.float64]

# Columns of `symbols`. A value of -1 means "none" or "any".
TERMINAL = 0  # INNER for a symbol that is not a terminal. The column is sorted.
ROLE = 1  # The column of the token scores that each word of a terminal adds.
EDGES = 2  # The column of the token scores for the symbol's first word; the next is for its last.
NARROW = 3  # 1 if the symbol never spans more than one token.
START = 4  # The only token that it may start at.
END = 5  # The only position that it may end at, or AT_END.
ENTRY = 6  # The only lexicon entry of the sentence that a terminal may match.
GIVEN = 7  # The number of columns above; `pack` adds those below.
FIRST_UNARY, FIRST_BINARY, FIRST_NARROW = 7, 8, 9  # Its rules as a left child: unary, binary, narrow right.
FIRST_PARENT = 10  # Where its own rules start in the BY_PARENT column.
INNER = 2**30
AT_END = -2

# Columns of `rules`, which are sorted by left child.
PARENT, LEFT, RIGHT = 0, 1, 2
WEIGHT = 3  # Which weight the rule has. Rules with the same facts share one, and weight 0 is always zero.
SOURCE = 4  # The rule's number in the grammar that was packed.
BY_PARENT = 5  # Not about this row: row numbers, sorted by parent.

# Columns of `hits`, the places where a terminal matches. Rows are sorted by start.
HIT_START, HIT_END, HIT_TERMINAL, HIT_ENTRY = 0, 1, 2, 3


class Tables(NamedTuple):
    symbols: Ints
    """(symbols + 1, 11). The root is the last symbol, and one more row closes the ranges."""
    rules: Ints
    """(rules, 6)"""


def pack(symbols: Ints, rules: Ints) -> Tables:
    """Index `symbols` (symbols, GIVEN), which are in chart order, and `rules` (rules, WEIGHT + 1)."""
    count = len(symbols)
    right = rules[:, RIGHT]
    keys = 3 * rules[:, LEFT] + np.where(right < 0, 0, 1 + symbols[right, NARROW])
    order = keys.argsort(kind="stable")
    packed = np.empty((len(rules), BY_PARENT + 1), np.int32)
    packed[:, :SOURCE], packed[:, SOURCE] = rules[order], order
    packed[:, BY_PARENT] = by_parent = packed[:, PARENT].argsort(kind="stable")
    table = np.empty((count + 1, FIRST_PARENT + 1), np.int32)
    table[:count, :GIVEN], table[count, :GIVEN] = symbols, INNER
    table[:, FIRST_UNARY:FIRST_PARENT] = keys[order].searchsorted(np.arange(3 * count + 3)).reshape(-1, 3)
    table[:, FIRST_PARENT] = packed[by_parent, PARENT].searchsorted(np.arange(count + 1))
    return Tables(table, packed)
