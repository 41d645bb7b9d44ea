"""CKY over a semiring (Goodman 1999, "Semiring parsing"), as plain Python that numba compiles.

`summing` picks the semiring. False: (max, +) over scores, for the best derivation. True: (+, ×) over their
exponentials, for totals and expectations; each cell then has a scale of its own, so that nothing overflows.

    symbols, rules, hits   see syntax/tables.py
    weights   (weights,)           rule scores, exponentiated when summing
    tokens    (tokens, roles)      the score of each token in each role
    chart     (cells, symbols + 1) inside values; the last column is the logarithm of the cell's scale
    steps     (steps, 5)           a derivation, children before parents
"""

import math

import numpy as np

from ..syntax.tables import (
    AT_END,
    BY_PARENT,
    EDGES,
    END,
    ENTRY,
    FIRST_BINARY,
    FIRST_NARROW,
    FIRST_PARENT,
    FIRST_UNARY,
    HIT_END,
    HIT_ENTRY,
    HIT_START,
    HIT_TERMINAL,
    INNER,
    LEFT,
    PARENT,
    RIGHT,
    ROLE,
    SOURCE,
    START,
    TERMINAL,
    WEIGHT,
    Floats,
    Ints,
)
from .jit import Kernel, helper

# Columns of `steps`. A terminal's STEP_RULE is -2 less its lexicon entry: -1 if it has none.
STEP_RULE, STEP_START, STEP_END, STEP_SYMBOL, STEP_WEIGHT = 0, 1, 2, 3, 4
MAX_EXPONENT = 200.0
INDEX = 0x7FFFFFFF
"""Masking an index tells the compiler that it is not negative, which spares a test in the inner loops."""


@helper
def cell_of(start: int, end: int) -> int:
    return end * (end - 1) // 2 + start


@helper
def _zero(summing: bool) -> float:
    return 0.0 if summing else -math.inf


@helper
def _plus(a: float, b: float, summing: bool) -> float:
    return a + b if summing else max(a, b)


@helper
def _times(a: float, b: float, summing: bool) -> float:
    return a * b if summing else a + b


@helper
def _lift(score: float, summing: bool) -> float:
    return math.exp(min(score, MAX_EXPONENT)) if summing else score


@helper
def _words_score(tokens: Floats, start: int, end: int, role: int) -> float:
    score = 0.0
    for position in range(start, end):
        score += tokens[position, role]
    return score


@helper
def _first_leaf(symbols: Ints, terminal: int) -> int:
    low, high = 0, len(symbols) - 1
    while low < high:
        middle = (low + high) // 2
        if symbols[middle, TERMINAL] < terminal:
            low = middle + 1
        else:
            high = middle
    return low


@helper
def _inside(
    symbols: Ints, rules: Ints, weights: Floats, tokens: Floats, hits: Ints, chart: Floats, summing: bool
) -> float:
    """Fill the chart, and return the root's best score or log total. O(tokens³ × rules)."""
    length, count, zero = len(tokens), len(symbols) - 1, _zero(summing)
    # For each cell of the row being filled, the symbols found there that are left children.
    lefts = np.empty((length + 1, count), np.int32)
    left_counts = np.zeros(length + 1, np.int32)
    last_hit = len(hits)
    for start in range(length - 1, -1, -1):
        first_hit = last_hit
        while first_hit > 0 and hits[first_hit - 1, HIT_START] == start:
            first_hit -= 1
        for end in range(start + 1, length + 1):
            row = chart[cell_of(start, end)]
            for symbol in range(count):
                row[symbol] = zero
            scale = -math.inf
            for split in range(start + 1, end):
                scale = max(scale, chart[cell_of(start, split), count] + chart[cell_of(split, end), count])
            if scale == -math.inf:
                scale = 0.0

            for split in range(start + 1, end):
                left_cell, right_cell = cell_of(start, split), cell_of(split, end)
                gap = chart[left_cell, count] + chart[right_cell, count] - scale
                if gap == -math.inf:
                    continue
                rescale, left_row, right_row = _lift(gap, summing), chart[left_cell], chart[right_cell]
                for place in range(left_counts[split]):
                    left = lefts[split, place] & INDEX
                    stop = symbols[left + 1, FIRST_UNARY] if end - split == 1 else symbols[left, FIRST_NARROW]
                    value = _times(left_row[left], rescale, summing)
                    for rule in range(symbols[left, FIRST_BINARY] & INDEX, stop):
                        both = _times(value, right_row[rules[rule, RIGHT] & INDEX], summing)
                        parent, weight = rules[rule, PARENT] & INDEX, weights[rules[rule, WEIGHT] & INDEX]
                        row[parent] = _plus(row[parent], _times(both, weight, summing), summing)

            for hit in range(first_hit, last_hit):
                if hits[hit, HIT_END] == end:
                    leaf = _first_leaf(symbols, hits[hit, HIT_TERMINAL])
                    while symbols[leaf, TERMINAL] == hits[hit, HIT_TERMINAL]:
                        if symbols[leaf, ENTRY] < 0 or symbols[leaf, ENTRY] == hits[hit, HIT_ENTRY]:
                            value = _lift(
                                _words_score(tokens, start, end, symbols[leaf, ROLE]) - scale, summing
                            )
                            row[leaf] = _plus(row[leaf], value, summing)
                        leaf += 1

            # Symbols are numbered children first, so each is final when the loop reaches it.
            found, largest = 0, zero
            for symbol in range(count):
                value = row[symbol]
                if value == zero:
                    continue
                only_start, only_end = symbols[symbol, START], symbols[symbol, END]
                if (only_start >= 0 and only_start != start) or (
                    only_end != -1 and end != (length if only_end == AT_END else only_end)
                ):
                    row[symbol] = zero
                    continue
                edges = symbols[symbol, EDGES]
                if edges >= 0:
                    value = _times(
                        value, _lift(tokens[start, edges] + tokens[end - 1, edges + 1], summing), summing
                    )
                    row[symbol] = value
                largest = max(largest, value)
                for rule in range(symbols[symbol, FIRST_UNARY] & INDEX, symbols[symbol, FIRST_BINARY]):
                    parent, weight = rules[rule, PARENT] & INDEX, weights[rules[rule, WEIGHT] & INDEX]
                    row[parent] = _plus(row[parent], _times(value, weight, summing), summing)
                if symbols[symbol, FIRST_BINARY] < symbols[symbol + 1, FIRST_UNARY]:
                    lefts[end, found] = symbol
                    found += 1
            left_counts[end] = found

            if largest == zero:
                scale = -math.inf
            elif summing and not 1e-20 < largest < 1e20:
                for symbol in range(count):
                    row[symbol] /= largest
                scale += math.log(largest)
            row[count] = scale
        last_hit = first_hit
    if length == 0 or chart[cell_of(0, length), count - 1] == zero:
        return -math.inf
    root = chart[cell_of(0, length), count - 1]
    return math.log(root) + chart[cell_of(0, length), count] if summing else root  # type: ignore[no-any-return]


@helper
def _room(symbols: Ints, length: int, hits: int) -> int:
    """The most edges that one item can have."""
    most = 0
    for symbol in range(len(symbols) - 1):
        most = max(most, symbols[symbol + 1, FIRST_PARENT] - symbols[symbol, FIRST_PARENT])
    return most * length + hits


@helper
def _edges(
    symbols: Ints,
    rules: Ints,
    weights: Floats,
    tokens: Floats,
    hits: Ints,
    chart: Floats,
    summing: bool,
    symbol: int,
    start: int,
    end: int,
    edges: Ints,
    values: Floats,
) -> int:
    """List the ways to build an item, as (rule, split) in `edges`, and return how many there are.

    A unary rule's split is `end`; a terminal's rule is coded as in `steps`. `values` leave out the score of the
    item's first and last words, which is the same for all.
    """
    found, zero, scale, cell = 0, _zero(summing), len(symbols) - 1, cell_of(start, end)
    if symbols[symbol, TERMINAL] != INNER:
        value = _lift(_words_score(tokens, start, end, symbols[symbol, ROLE]) - chart[cell, scale], summing)
        for hit in range(len(hits)):
            here = hits[hit, HIT_START] == start and hits[hit, HIT_END] == end
            wanted = symbols[symbol, ENTRY] < 0 or symbols[symbol, ENTRY] == hits[hit, HIT_ENTRY]
            if here and wanted and hits[hit, HIT_TERMINAL] == symbols[symbol, TERMINAL]:
                edges[found, 0], edges[found, 1], values[found] = -2 - hits[hit, HIT_ENTRY], end, value
                found += 1
    for place in range(symbols[symbol, FIRST_PARENT], symbols[symbol + 1, FIRST_PARENT]):
        rule = rules[place, BY_PARENT]
        left, right, weight = rules[rule, LEFT], rules[rule, RIGHT], weights[rules[rule, WEIGHT]]
        # Late splits come first, so that a tie goes to the tree that branches left.
        for split in range(end if right < 0 else end - 1, end - 1 if right < 0 else start, -1):
            value = chart[cell_of(start, split), left]
            if value != zero and right >= 0:
                right_cell = cell_of(split, end)
                gap = chart[cell_of(start, split), scale] + chart[right_cell, scale] - chart[cell, scale]
                value = _times(_times(value, _lift(gap, summing), summing), chart[right_cell, right], summing)
            if value != zero:
                edges[found, 0], edges[found, 1], values[found] = rule, split, _times(value, weight, summing)
                found += 1
    return found


@helper
def _count(symbols: Ints, symbol: int, start: int, end: int, amount: float, token_counts: Floats) -> None:
    """Count the token scores that an item uses."""
    if symbols[symbol, ROLE] >= 0:
        for position in range(start, end):
            token_counts[position, symbols[symbol, ROLE]] += amount
    if symbols[symbol, EDGES] >= 0:
        token_counts[start, symbols[symbol, EDGES]] += amount
        token_counts[end - 1, symbols[symbol, EDGES] + 1] += amount


@helper
def _backtrace(
    symbols: Ints,
    rules: Ints,
    weights: Floats,
    tokens: Floats,
    hits: Ints,
    chart: Floats,
    steps: Ints,
    used: int,
) -> tuple[Ints, int]:
    """Append the best derivation to `steps`, which may have to grow."""
    length, first = len(tokens), used
    summing = length < 0  # False, but not as a literal, for which numba would compile `_edges` once more.
    room = _room(symbols, length, len(hits))
    edges, values = np.empty((room, 2), np.int32), np.empty(room)
    stack = [(len(symbols) - 2, length - length, length)]
    while stack:
        symbol, start, end = stack.pop()
        best = 0
        for edge in range(
            _edges(symbols, rules, weights, tokens, hits, chart, summing, symbol, start, end, edges, values)
        ):
            if values[edge] > values[best] + 1e-9:
                best = edge
        rule, split = np.int64(edges[best, 0]), np.int64(edges[best, 1])
        if used == len(steps):
            larger = np.empty((2 * used + 64, 5), np.int32)
            for place in range(used):
                for column in range(5):
                    larger[place, column] = steps[place, column]
            steps = larger
        steps[used, STEP_START], steps[used, STEP_END], steps[used, STEP_SYMBOL] = start, end, symbol
        steps[used, STEP_RULE], steps[used, STEP_WEIGHT] = rule, 0
        if rule >= 0:
            steps[used, STEP_RULE], steps[used, STEP_WEIGHT] = rules[rule, SOURCE], rules[rule, WEIGHT]
            stack.append((np.int64(rules[rule, LEFT]), start, split))  # type: ignore[arg-type]
            if split < end:
                stack.append((np.int64(rules[rule, RIGHT]), split, end))  # type: ignore[arg-type]
        used += 1
    for place in range((used - first) // 2):  # They were found parents first.
        for column in range(5):
            low, high = first + place, used - 1 - place
            steps[low, column], steps[high, column] = steps[high, column], steps[low, column]
    return steps, used


inside, edges_of, backtrace = Kernel(_inside), Kernel(_edges), Kernel(_backtrace)


@Kernel
def outside(
    symbols: Ints,
    rules: Ints,
    weights: Floats,
    tokens: Floats,
    hits: Ints,
    chart: Floats,
    amount: float,
    negligible: float,
    weight_counts: Floats,
    token_counts: Floats,
) -> None:
    """Add `amount` times the expected use of each score to the counts, given a summed chart.

    Each item's probability (outside × inside / total) is shared among its edges. An item whose probability is
    `negligible` is not followed, which makes this much faster than the inside pass once the model is sharp.
    """
    length, count = len(tokens), len(symbols) - 1
    summing = length > 0  # True; see `_backtrace`.
    room = _room(symbols, length, len(hits))
    edges, values = np.empty((room, 2), np.int32), np.empty(room)
    shares = np.zeros((cell_of(0, length + 1), count))
    reached = np.zeros(len(shares))  # The total share that each cell was given.
    shares[cell_of(0, length), count - 1] = reached[cell_of(0, length)] = 1.0
    for start in range(length):
        for end in range(length, start, -1):
            cell = cell_of(start, end)
            for symbol in range(count - 1 if reached[cell] > negligible else -1, -1, -1):
                share = shares[cell, symbol & INDEX]
                if share <= negligible:
                    continue
                _count(symbols, symbol, start, end, amount * share, token_counts)
                if symbols[symbol, TERMINAL] != INNER:
                    continue
                found = _edges(
                    symbols,
                    rules,
                    weights,
                    tokens,
                    hits,
                    chart,
                    summing,
                    symbol,
                    start,
                    end,
                    edges,
                    values,
                )
                total = 0.0
                for edge in range(found):
                    total += values[edge]
                for edge in range(found):
                    rule, split, part = edges[edge, 0], edges[edge, 1], share * values[edge] / total
                    weight_counts[rules[rule, WEIGHT]] += amount * part
                    shares[cell_of(start, split), rules[rule, LEFT]] += part
                    if split < end:
                        shares[cell_of(split, end), rules[rule, RIGHT]] += part
                        reached[cell_of(start, split)] += part
                        reached[cell_of(split, end)] += part


@Kernel
def tally(symbols: Ints, steps: Ints, amount: float, weight_counts: Floats, token_counts: Floats) -> None:
    """Add `amount` times one derivation's use of each score to the counts."""
    for step in range(len(steps)):
        weight_counts[steps[step, STEP_WEIGHT]] += amount
        start, end = steps[step, STEP_START], steps[step, STEP_END]
        _count(symbols, steps[step, STEP_SYMBOL], start, end, amount, token_counts)


@Kernel
def parse_all(
    symbols: Ints,
    rules: Ints,
    weights: Floats,
    tokens: Floats,
    hits: Ints,
    chart: Floats,
    summing: bool,
    token_offsets: Ints,
    hit_offsets: Ints,
) -> tuple[Floats, Ints, Ints]:
    """For each of many sentences, the root's value and, unless summing, the best derivation's steps."""
    roots = np.empty(len(token_offsets) - 1)
    steps, step_offsets = np.empty((0, 5), np.int32), np.zeros(len(token_offsets), np.int32)
    for sentence in range(len(roots)):
        its_tokens = tokens[token_offsets[sentence] : token_offsets[sentence + 1]]
        its_hits = hits[hit_offsets[sentence] : hit_offsets[sentence + 1]]
        roots[sentence] = _inside(symbols, rules, weights, its_tokens, its_hits, chart, summing)
        used = np.int64(step_offsets[sentence])
        if not summing and roots[sentence] > -math.inf:
            steps, used = _backtrace(symbols, rules, weights, its_tokens, its_hits, chart, steps, used)  # type: ignore[arg-type,assignment]
        step_offsets[sentence + 1] = used
    return roots, steps[: step_offsets[-1]], step_offsets
