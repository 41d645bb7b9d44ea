"""From the rows of a file to what `seq2seq` should write."""

from collections.abc import Iterator, Sequence
from functools import partial

from ....data.examples import Examples
from ....grammar.errors import SemparseError
from ....grammar.logic.printing import Notation
from ....grammar.logic.terms import Text, subterms
from ...supervision import read_form
from ..items import read_items
from ..sentences import Reader, split_words
from .forms import arities_of, tokens_of
from .seq2seq import MAX_TARGET, Copier
from .translator import Language, text_of
from .writer import Pair


def target_column(examples: Examples, supervision: str | None) -> str:
    columns = [supervision.replace("-", "_")] if supervision else ["logical_form", "denotation"]
    for column in columns:
        if column in ("logical_form", "denotation") and examples.has(column):
            return column
    raise SemparseError(
        "seq2seq learns from a logical_form column, or from a denotation column of texts"
        + f", and there is none for --from {supervision}" * bool(supervision),
        examples.name,
    )


def learn_language(examples: Examples, column: str) -> Language:
    """Copies are put in lower case if that lets more of the targets' words be copied."""
    _require(examples, column)
    notation: Sequence[str] = ()
    if column == "denotation":
        forms = []
        texts = [[text_of(row.denotation or "")] for row in examples.rows]
    else:
        notation = Notation.of(row.logical_form or "" for row in examples.rows)
        forms = [read_form(examples, row) for row in examples.rows]
        texts = [[part.value for part in subterms(form) if type(part) is Text] for form in forms]
    as_typed = lowered = 0
    for row, strings in zip(examples.rows, texts, strict=True):
        wanted, typed = {word for text in strings for word in split_words(text)}, split_words(row.utterance)
        as_typed += len(wanted.intersection(typed))
        lowered += len(wanted.intersection(map(str.lower, typed)))
    try:
        return Language(notation, arities_of(forms), lowered > as_typed, MAX_TARGET)
    except SemparseError as error:
        raise error.at(examples.name) from None


def translation_pairs(examples: Examples, language: Language, reader: Reader, trees: bool) -> list[Pair]:
    """Rows that the parser gives no tree are left out."""
    _require(examples, "logical_form" if language.notation else "denotation")
    pairs = []
    for row, sentences, *_ in read_items(examples, reader, paired=False, trees=trees):
        split = partial(Copier(language.lower).split, row.utterance)
        tokens = (
            tokens_of(read_form(examples, row), split)
            if language.notation
            else split(text_of(row.denotation or ""))
        )
        if len(tokens) > MAX_TARGET:
            raise examples.error(
                row, f"the target has {len(tokens)} tokens, past the limit of {MAX_TARGET}; remove the row"
            )
        pairs += [Pair(sentence, [tokens]) for sentence in sentences]
    if not pairs:
        raise SemparseError("the parser gives a tree for no row; train it on text like this", examples.name)
    return pairs


def writable(pairs: Sequence[Pair], language: Language) -> Iterator[list[str]]:
    """Each target without the words that can be copied there. A word that always can be is then only copied."""
    for pair in pairs:
        copied = set(Copier(language.lower).words(pair.source))
        yield [token for token in pair.targets[0] if token not in copied]


def _require(examples: Examples, column: str) -> None:
    for row in examples.rows:
        if getattr(row, column) is None:
            raise examples.error(row, f"this row has no {column}; fill it in or remove the row")
