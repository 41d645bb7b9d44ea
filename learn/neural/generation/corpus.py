"""From the lines of a text to what a network reads and writes."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from random import Random

from ....data.examples import Example, Examples
from ....data.texts import documents
from ....data.trees import read_tree
from ....grammar.errors import SemparseError
from ...reports import Progress
from ..sentences import NoParseError, Reader, Sentence, balanced_tree
from ..starting import held_out_count
from .autoencoders import TextWriter
from .settings import WriterSettings
from .writer import Pair

MOST_CHARACTERS = 40_000_000
"""Of a longer text, training reads random passages of this length in all."""
MOST_HELD_OUT = 500
PASSAGE = 50
"""Lines are held out, or sampled, in runs of at most this many."""


def text_pairs(
    writer: type[TextWriter], examples: Examples, reader: Reader, trees: bool, cut: bool = False
) -> list[Pair]:
    """With `cut`, long sentences are in pieces. A line with no parse is left out, and ends its document."""
    runs: list[list[Sentence]] = []
    for document in documents(examples):
        runs.append([])
        for row in document:
            try:
                sentence = _sentence(row, reader, trees)
            except NoParseError:
                runs.append([])
            except SemparseError as error:
                raise error.at(examples.name, row.line) from None
            else:
                runs[-1] += _pieces(sentence, writer.piece) if cut else [sentence]
    if pairs := [pair for run in runs for pair in writer.pairs(run)]:
        return pairs
    if not any(runs):
        raise SemparseError("the parser gives a tree for no line; train it on text like this", examples.name)
    raise SemparseError(
        "no sentence has a neighbour: a blank line ends a document, so put none between sentences",
        examples.name,
    )


def split_text(
    examples: Examples, settings: WriterSettings, progress: Progress, has_dev: bool
) -> tuple[Examples, Examples]:
    """Lines to train on, and lines to choose the best epoch by. Neighbours mostly stay together."""
    wanted = 0 if has_dev else held_out_count(len(examples.rows), MOST_HELD_OUT, settings, progress)
    size = max(2, wanted // 10) if wanted else PASSAGE
    passages = [
        run[start : start + size] for run in documents(examples) for start in range(0, len(run), size)
    ]
    Random(settings.seed).shuffle(passages)
    rows = [row for passage in passages for row in passage]
    train: list[Example] = []
    characters = 0
    for row in rows[wanted:]:
        if characters > MOST_CHARACTERS:
            progress.note(
                f"the text is long, so training reads {len(train):,} of its lines, in random passages"
            )
            break
        train.append(row)
        characters += len(row.utterance)
    return examples.subset(sorted(train)), examples.subset(sorted(rows[: wanted or MOST_HELD_OUT]))


def _sentence(row: Example, reader: Reader, trees: bool) -> Sentence:
    if not trees:
        return reader.plain(row.utterance)
    return Sentence.of(read_tree(row.tree)) if row.tree else reader.tree_or_parsed(row.utterance)


def _pieces(sentence: Sentence, most: int) -> Iterator[Sentence]:
    """Parts of about equal length. A sentence with a tree of its own stays whole."""
    words: Sequence[str] = sentence.words
    count = -(-len(words) // most)
    if count == 1 or (sentence.trees and sentence.trees[0] != balanced_tree(words)):
        yield sentence
        return
    for start, end in pairwise(len(words) * place // count for place in range(count + 1)):
        yield Sentence.of(balanced_tree(words[start:end])) if sentence.trees else Sentence(words[start:end])
