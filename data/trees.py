"""Binary trees over words, and their bracketed notation: `(TAG (TAG word) (TAG word))`.

Trees are flat and nothing here recurses, so their depth is not limited.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from ..grammar.errors import SemparseError, caret
from ..grammar.logic.reading import check_length

T = TypeVar("T")
_TOKEN = re.compile(r"[()]|[^\s()]+")


class Tree(NamedTuple):
    """Nodes are numbered children first, which is also the order of a shift-reduce parser's transitions."""

    words: Sequence[str]
    tags: Sequence[str]
    lefts: Sequence[int]
    """Each node's left child, or -1 for a word. Its right child is the node just before it."""
    heights: Sequence[int]

    @classmethod
    def build(cls, words: Sequence[str], reduces: Iterable[bool], tags: Sequence[str] = ()) -> "Tree":
        """The tree that these transitions make: False shifts a word, and True joins the last two trees."""
        lefts: list[int] = []
        heights: list[int] = []
        stack: list[int] = []
        for node, reduce in enumerate(reduces):
            if reduce:
                right, left = stack.pop(), stack.pop()
            lefts.append(left if reduce else -1)
            heights.append(1 + max(heights[left], heights[right]) if reduce else 0)
            stack.append(node)
        return cls(words, tags or ["X"] * len(lefts), lefts, heights)

    def fold(self, leaf: Callable[[str, str], T], join: Callable[[str, T, T], T]) -> list[T]:
        """A value for every node, from `leaf(tag, word)` and `join(tag, left, right)`. The root's is last."""
        values: list[T] = []
        words = iter(self.words)
        for tag, left in zip(self.tags, self.lefts, strict=True):
            values.append(leaf(tag, next(words)) if left < 0 else join(tag, values[left], values[-1]))
        return values

    def spans(self) -> list[tuple[int, int]]:
        """Where each node's words start and end."""
        spans: list[tuple[int, int]] = []
        end = 0
        for left in self.lefts:
            end += left < 0
            spans.append((end - 1 if left < 0 else spans[left][0], end))
        return spans

    def productions(self) -> list[str]:
        """`A -> B C` for each node that has children, in order."""
        tags = self.tags
        return [f"{tags[n]} -> {tags[left]} {tags[n - 1]}" for n, left in enumerate(self.lefts) if left >= 0]

    def __str__(self) -> str:
        return self.fold(lambda tag, word: f"({tag} {escape(word)})", "({} {} {})".format)[-1]


def escape(word: str) -> str:
    """A word as it is written in a tree: round brackets take their treebank names."""
    return word.replace("(", "-LRB-").replace(")", "-RRB-")


def read_tree(text: str) -> Tree:
    """Read a bracketed tree.

    A node with more than two children is joined from the left, through nodes tagged `TAG'`. A node with one
    child lends that child its tag.
    """
    check_length(text, "tree")
    words: list[str] = []
    tags: list[str] = []
    reduces: list[bool] = []
    open_tags: list[str] = []
    children: list[int] = []  # How many each open node has so far.

    def malformed(cause: str, column: int) -> SemparseError:
        return SemparseError(
            f"malformed tree: {cause}; write it as (TAG (TAG word) (TAG word)){caret(text, column)}"
        )

    tokens = _TOKEN.finditer(text)
    for match in tokens:
        token = match[0]
        if not open_tags and (tags or token != "("):
            raise malformed("there is text outside its brackets", match.start())
        if token == "(":
            tag = next(tokens, None)
            if tag is None or tag[0] in "()":
                raise malformed("this bracket has no tag", match.start())
            open_tags.append(tag[0])
            children.append(0)
            continue
        if token == ")":
            if not children.pop():
                raise malformed("this node has no words", match.start())
            tags[-1] = open_tags.pop()
        else:
            words.append(token)
            tags.append(f"{open_tags[-1]}'")
            reduces.append(False)
        if children:
            children[-1] += 1
            if children[-1] > 1:
                tags.append(f"{open_tags[-1]}'")
                reduces.append(True)
    if open_tags or not words:
        raise malformed("a bracket is never closed" if open_tags else "it is empty", len(text))
    return Tree.build(words, reduces, tags)
