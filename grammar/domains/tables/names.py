"""The cells of the tables as a lexicon. It is read from the current rows, and never stored in a model."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from ...logic.terms import Text
from ...syntax.tokens import token_pattern, words
from .database import Database
from .language import Kind

LONGEST_NAME = 12
"""In tokens. A longer cell is prose."""
LONGEST_ENDING, SHORTEST_STEM = 2, 4

Cell = tuple[Kind, str | int | float]
Mention = tuple[int, int, Cell]


def _phrase(cell: object) -> str:
    text = str(cell)
    if text.isascii():  # The same as below, and twice as fast over a million cells.
        return " ".join(token_pattern().findall(text.lower()))
    return " ".join(words(text))


class Names:
    def __init__(self, database: Database, kinds: Sequence[Kind]) -> None:
        self.cells: list[tuple[Kind, dict[str, str | int | float]]] = []
        """For each kind, from a phrase to its cell. Cells that differ only in spelling go in `twins`."""
        self.twins: dict[tuple[Kind, str], list[str | int | float]] = {}
        for kind in kinds:
            phrases: dict[str, str | int | float] = {}
            self.cells.append((kind, phrases))
            for cell in database.values(kind.table, kind.title):
                if not isinstance(cell, bytes) and phrases.setdefault(phrase := _phrase(cell), cell) != cell:
                    self.twins.setdefault((kind, phrase), []).append(cell)
        self.mentions = lru_cache(maxsize=64)(self._mentions)

    def lookup(self, phrase: str) -> Iterator[Cell]:
        for kind, phrases in self.cells:
            if phrase in phrases:
                yield from ((kind, cell) for cell in [phrases[phrase], *self.twins.get((kind, phrase), ())])

    def called(self, text: str) -> list[Cell]:
        return list(self.lookup(_phrase(text)))

    def _mentions(self, tokens: tuple[str, ...]) -> list[Mention]:
        """The spans that spell a cell, or that do so but for a short ending such as a plural's."""
        found: list[Mention] = []
        for start in range(len(tokens)):
            for end in range(start + 1, min(start + LONGEST_NAME, len(tokens)) + 1):
                phrase, last = " ".join(tokens[start:end]), tokens[end - 1]
                spare = min(LONGEST_ENDING, len(last) - SHORTEST_STEM) if last.isalpha() else 0
                for stem in [phrase, *(phrase[:-cut] for cut in range(1, spare + 1))]:
                    if cells := list(self.lookup(stem)):
                        found += [(start, end, cell) for cell in cells]
                        break
        return found

    def spans(self, kind: Kind, tokens: tuple[str, ...]) -> list[tuple[int, int, Text | int | float]]:
        """Where things of one kind are named, each with its term."""
        return [
            (start, end, Text(cell) if isinstance(cell, str) else cell)
            for start, end, (its_kind, cell) in self.mentions(tokens)
            if its_kind == kind
        ]
