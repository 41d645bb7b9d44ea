"""What parses inside a sentence that does not."""

from typing import NamedTuple

import numpy as np

from ..errors import SemparseError
from ..logic.terms import Term
from ..syntax.binary import NONE
from ..syntax.scanner import Scanner, Sentence
from ..syntax.tables import END, INNER, LEFT, PARENT, RIGHT, START, TERMINAL, Ints, Tables
from .chart import Chart, Scores
from .derivations import Reader
from .kernels import cell_of
from .search import Search


class Piece(NamedTuple):
    name: str
    term: Term
    start: int
    end: int


def wildcards(scanner: Scanner) -> set[int]:
    """The terminals that take any word."""
    return {terminal for regex, terminal in scanner.regexes if all(map(regex.fullmatch, ["bako", "zimuve"]))}


def unanchored(tables: Tables) -> Tables:
    """Tables whose chart also holds what is of no use where it stands, such as a whole sentence in the middle."""
    symbols = tables.symbols.copy()
    symbols[:-1, [START, END]] = NONE
    return Tables(symbols, tables.rules)


def largest_pieces(reader: Reader, scores: Scores, sentence: Sentence, hits: Ints) -> list[Piece]:
    """The longest phrases that do not overlap, each with its best reading, from left to right."""
    chart, length = Chart(unanchored(reader.tables), scores, hits), len(sentence.tokens)
    named = {
        rule.parent
        for rule in reader.grammar.rules
        if any(reader.productions[number].name for number in rule.action.completes)
    }
    # What only wildcards build would cover any words, and tell nothing about them.
    worded = ~np.isin(reader.tables.symbols[:, TERMINAL], [INNER, *wildcards(sentence.scanner)])
    parents, lefts, rights = (reader.tables.rules[:, column] for column in (PARENT, LEFT, RIGHT))
    while not worded[above := parents[worded[lefts] | worded[rights]]].all():
        worded[above] = True
    symbols = np.array([n for n in sorted(named) if worded[n] and reader.grammar.symbols[n].values == 1], int)
    search = Search(chart, reader, sentence, lambda term: term, np.inf)
    pieces: list[Piece] = []
    free = [True] * length
    for width in range(length if len(symbols) else 0, 0, -1):
        for start, end in enumerate(range(width, length + 1)):
            if not all(free[start:end]):
                continue
            best = symbols.item(chart.cells[cell_of(start, end), symbols].argmax())
            try:
                item = search.item((best, start, end), 0, np.inf) if chart.has(best, start, end) else None
            except SemparseError:  # A meaning that cannot be built is no piece.
                continue
            if item:
                name = reader.tree(reader.acting(search.steps(item))[0]).name.split(":")[0]
                pieces.append(Piece(name, item.term, start, end))
                free[start:end] = [False] * width
    return sorted(pieces, key=lambda piece: piece.start)
