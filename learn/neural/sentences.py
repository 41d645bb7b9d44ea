"""From text to the words, and perhaps the trees, that an encoder reads."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

from ...data.trees import Tree, escape, read_tree
from ...grammar.errors import SemparseError
from ...grammar.logic.reading import check_length
from ..model import Branch, Model

MAX_WORDS = 2000
NO_TREE = (
    "this encoder composes along a tree, and there is none; give trees such as (X (X not) (X bad)), "
    "train with --parser MODEL, or choose an encoder that needs none, such as cnn or rl-spinn"
)
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_PUNCTUATION = '.,;:!?"()“”…¿¡。、，！？'
_OPENING, _CLOSING = frozenset("(“¿¡"), frozenset(".,;:!?)”…")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}。、，！？]")
_WORD = re.compile(
    rf"""[{_UNSPACED}{_PUNCTUATION}]
    | .+? (?= [{_UNSPACED}] | (?: n't | '(?:s|m|d|re|ve|ll) )? [{_PUNCTUATION}]{{0,9}} $ )""",
    re.VERBOSE | re.IGNORECASE,
)
_CLITIC = re.compile(r"n't|'\w+", re.IGNORECASE)
_LOOKS_LIKE_TREE = re.compile(r"\s*\([^\s()]+\s*\(")


class Sentence(NamedTuple):
    words: Sequence[str]
    trees: Sequence[Tree] = ()
    """Best first."""
    weights: Sequence[float] = ()
    """How likely each tree is, where a parser offered them."""

    @classmethod
    def of(cls, tree: Tree) -> "Sentence":
        return cls(_within_limit(tree.words), [tree])

    def sampled(self, random: Random) -> "Sentence":
        return self.of(random.choices(self.trees, self.weights)[0]) if len(self.trees) > 1 else self


def longest(sentences: Sequence[Sentence]) -> int:
    return max([len(sentence.words) for sentence in sentences])


def split_words(text: str, whole: Collection[str] = ()) -> list[str]:
    """Split at spaces, and then set punctuation and clitics apart, except in the words kept `whole`."""
    words: list[str] = []
    for chunk in text.replace("’", "'").split():
        keep = chunk in whole or _CLITIC.fullmatch(chunk)
        words += [chunk] if keep else _WORD.findall(chunk)
    return words


def join_words(words: Sequence[str]) -> str:
    """Text with the spaces that `split_words` most likely took out."""
    parts, glued, quoted = [], True, False
    for word in words:
        quoted ^= word == '"'
        closes = word in _CLOSING or _CLITIC.fullmatch(word) or (word == '"' and not quoted)
        unspaced = _IS_UNSPACED.fullmatch(word) is not None
        parts.append(word if glued or closes or unspaced else " " + word)
        glued = unspaced or word in _OPENING or (word == '"' and quoted)
    return "".join(parts)


def balanced_tree(words: Sequence[str]) -> Tree:
    """Neighbours joined in pairs, then those pairs in pairs, and so on."""
    reduces: list[bool] = []
    for count in range(1, len(words) + 1):
        reduces += [False] + [True] * ((count & -count).bit_length() - 1)
    return Tree.build(words, reduces + [True] * (len(words).bit_count() - 1))


def kept_whole(sentences: Iterable[Sentence]) -> frozenset[str]:
    """The words of these sentences that `split_words` would cut."""
    words = {word for sentence in sentences for word in sentence.words}
    return frozenset(word for word in words if len(split_words(word)) > 1)


class NoParseError(SemparseError):
    """The input is sound, but the parser has no tree for it."""


@dataclass(frozen=True)
class Reader:
    whole: frozenset[str] = frozenset()
    """Leaves of the training trees that `split_words` would otherwise cut."""
    parser: Model[Any] | None = None
    balanced: bool = False
    """Whether, with no parser, plain text gets a balanced tree."""

    def plain(self, text: str) -> Sentence:
        check_length(text, "text")
        return Sentence(_within_limit(split_words(text, self.whole)))

    def parsed(self, text: str, k: int = 1) -> Sentence:
        """The text with the parser's `k` best trees."""
        if self.parser is None:
            if self.balanced:
                return Sentence.of(balanced_tree(self.plain(text).words))
            raise SemparseError(NO_TREE)
        best = self.parser.parse(text, k)
        if best.error:
            raise NoParseError(f"the parser gives no tree: {best.error}")
        results = [best, *best.alternatives]
        trees = [read_tree(_brackets(result.tree())) for result in results]
        weights = [math.exp(result.score - best.score) for result in results]
        return Sentence(_within_limit(trees[0].words), trees, weights)

    def tree_or_parsed(self, text: str) -> Sentence:
        """A line that is either a bracketed tree or words for the parser."""
        needs_tree = self.parser is None and not self.balanced
        if _LOOKS_LIKE_TREE.match(text) or (needs_tree and text.lstrip().startswith("(")):
            return Sentence.of(read_tree(text))
        self.plain(text)  # An empty or overlong line gets the same error as from any encoder.
        return self.parsed(text)


def _within_limit(words: Sequence[str]) -> Sequence[str]:
    if not words:
        raise SemparseError("there are no words")
    if len(words) > MAX_WORDS:
        raise SemparseError(f"{len(words)} words are more than the limit of {MAX_WORDS}; split the text")
    return words


def _brackets(root: Branch) -> str:
    """A derivation in bracketed notation. Words of a node that no child covers become leaves of its own."""
    parts: list[str] = []
    pending: list[Branch | str] = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            parts.append(node)
            continue
        inside: list[Branch | str] = []
        rest = node.words
        for child in node.children:
            if child.words:
                before, _, rest = rest.partition(child.words)
                inside += [*map(escape, split_words(before)), child]
        inside += map(escape, split_words(rest))
        pending += [")", *reversed(inside), "(" + escape("_".join(node.name.split()) or "X")]
    return " ".join(parts)
