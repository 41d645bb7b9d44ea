"""The rows of a file, as a network reads them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ...data.examples import Example, Examples
from ...data.trees import read_tree
from ...grammar.errors import SemparseError
from .heads import Task
from .sentences import NoParseError, Reader, Sentence, longest

MAX_SCORE = 1e15


class Item(NamedTuple):
    row: Example
    sentences: Sequence[Sentence]
    """One or two; none if the parser has no tree for one of them."""
    label: str | None
    score: float
    """NaN if the row has none."""

    def length(self) -> int:
        return longest(self.sentences)


def read_items(examples: Examples, reader: Reader, paired: bool, trees: bool, k: int = 1) -> list[Item]:
    """With `trees`, each sentence has the tree of its row, or else the parser's `k` best."""

    def read(text: str | None, tree: str | None) -> Sentence:
        if text is None:
            raise SemparseError("this row has no utterance2, and the model compares pairs; fill it in")
        if not trees:
            return reader.plain(text)
        return Sentence.of(read_tree(tree)) if tree else reader.parsed(text, k)

    items = []
    for row in examples.rows:
        cells = [(row.utterance, row.tree), (row.utterance2, row.tree2)][: 1 + paired]
        try:
            score = _score(row.score)
            items.append(Item(row, [read(text, tree) for text, tree in cells], row.label, score))
        except NoParseError:
            items.append(Item(row, [], row.label, score))
        except SemparseError as error:
            raise error.at(examples.name, row.line) from None
    return items


def task_of(examples: Examples, items: Sequence[Item]) -> Task:
    labels = sorted({item.label for item in items if item.label is not None})
    scores = sorted({item.score for item in items if not math.isnan(item.score)})
    if len(labels) < 2 and len(scores) < 2:
        raise SemparseError(
            "there is nothing to learn: an encoder needs a label or score column with two different values",
            examples.name,
        )
    return Task(labels, [scores[0], scores[-1]] if len(scores) > 1 else [], examples.has("utterance2"))


def _score(cell: str | None) -> float:
    if cell is None:
        return math.nan
    try:
        if abs(score := float(cell)) <= MAX_SCORE:
            return score
    except ValueError:
        pass
    raise SemparseError(f"the score {cell} is not a number within ±{MAX_SCORE:.0e}; write it as 3 or 4.5")
