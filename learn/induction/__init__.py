"""Induce a crude grammar from utterances and their logical forms.

1. `grounding` finds the parts of each form that stand in its utterance: names, numbers and copied strings.
2. `phrases` learns a table for the strings and numbers that do not.
3. `anchors` guesses which of the other words goes with each predicate, and which operators are lifted.
4. `signature` infers each predicate's frames, the types of its arguments and the order to write them in.
5. `writing` prints all that as a Lark file, which is then loaded and trained like any other.
"""

from collections.abc import Sequence
from zlib import crc32

from ...data.examples import Examples
from ...data.files import read_text
from ...grammar.errors import SemparseError
from ...grammar.syntax.desugar import load_rules
from ...grammar.syntax.rules import Entry, Rules
from ..supervision import choose_supervision
from .anchors import find_anchors, find_lifts
from .grounding import ground
from .phrases import learn_phrases
from .signature import infer_signature
from .writing import write_grammar


def induce_rules(examples: Examples, supervision: str | None, entries: Sequence[Entry]) -> Rules:
    """A grammar for the examples that have a logical form. Its `source` is a Lark file that gives the same."""
    if supervision not in (None, "logical-form") or not examples.has("logical_form"):
        choose_supervision(examples, supervision)
        raise SemparseError(
            "a grammar can only be induced from logical forms; to learn from denotations or derivations, "
            "give a grammar with -g, or the data that the questions are about with --tables",
            examples.name,
        )
    pairs = ground(examples.subset(row for row in examples.rows if row.logical_form is not None), entries)
    learn_phrases(pairs)
    anchor_words = find_anchors(pairs)
    text = write_grammar(infer_signature(pairs), anchor_words, find_lifts(pairs))
    rules = load_rules(text + _seal(text), "the induced grammar", read_text)
    return rules._replace(entries=[*rules.entries, *entries])


def is_induced(rules: Rules) -> bool:
    """Whether a grammar is just as it was induced, so that inducing it again loses nobody's edits."""
    text = rules.source[: -len(_seal(""))]
    return rules.source == text + _seal(text)


def _seal(text: str) -> str:
    return (
        f"\n// Checksum {crc32(text.encode()):08x}. If it no longer fits, the grammar counts as your own.\n"
    )
