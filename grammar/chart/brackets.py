"""Derivations as bracketed text: `(number (sign:neg minus) (number:3 three))`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ..errors import SemparseError, caret
from ..logic.meanings import Target
from ..logic.reading import check_length
from ..logic.terms import LIST, MAX_DEPTH, App, Term
from ..syntax.rules import START
from ..syntax.scanner import Sentence
from ..syntax.tables import Tables
from ..syntax.tokens import MAX_TOKENS, normal, words
from .derivations import Node
from .restriction import Goals, Restrictor, Targets
from .subgrammar import Span

MAX_CUTS = 50_000
_ESCAPED = {"(": "-LRB-", ")": "-RRB-"}
_UNESCAPED = {escape: bracket for bracket, escape in _ESCAPED.items()}


def write_tree(root: Node, sentence: Sentence) -> str:
    tokens = [_ESCAPED.get(token, token) for token in sentence.tokens]

    def write(children: Sequence[Node], position: int) -> int:
        """Append these nodes, and the words before each. Returns the position after them."""
        for name, start, end, below, _ in children:
            if name:
                parts.extend(tokens[position:start])
                parts.append("(" + name)
                parts.extend(tokens[write(below, start) if below else start : end])
                parts[-1] += ")"
                position = end
            else:
                position = write(below, position)
        return position

    parts: list[str] = []
    write([Node(root.name, 0, len(tokens), root.children, root.production)], 0)
    return " ".join(parts)


class _Written(NamedTuple):
    name: str
    start: int
    end: int
    children: tuple[int, ...]
    """Places in the list of nodes. Goals hold these numbers, which hash far faster than subtrees."""


def restrict_to_tree(
    restrictor: Restrictor, sentence: Sentence, text: str, synonyms: Mapping[str, str]
) -> Tables | None:
    """The derivations that a bracketed tree describes. `synonyms` are other spellings of constants."""
    nodes = _read(text, sentence, synonyms)
    goals = _TreeGoals(restrictor, sentence, nodes)
    found = goals.solve_root(App(LIST, (len(nodes) - 1,)))
    if found is None and nodes[-1].name == START:  # A start rule that only passes its meaning up has no node.
        found = goals.solve_root(App(LIST, nodes[-1].children))
    return found


class _TreeGoals(Goals):
    """Every production means a list of nodes."""

    def __init__(self, restrictor: Restrictor, sentence: Sentence, nodes: Sequence[_Written]) -> None:
        super().__init__(restrictor, sentence)
        self.nodes, self.cuts = nodes, 0
        self.lists = {production.category for production in self.reader.productions if not production.name}

    def head(self, targets: Targets) -> None:
        return None

    def leaf(self, symbol: int, target: Target) -> int | None:
        return self.result.symbol(symbol) if target in (None, App(LIST, ())) else None

    def inversions(self, production: int, target: Target) -> Iterator[tuple[Targets, Span]]:
        assert type(target) is App
        name, nodes, span = self.reader.productions[production].name, target.args, None
        if name:
            if len(nodes) != 1 or type(place := nodes[0]) is not int:
                return
            written, start, end, nodes = self.nodes[place]
            if written not in (name, name.split(":")[0]):
                return
            span = (start, end) if start < end else None
        yield from ((children, span) for children in self.shares(nodes, self.widths(production)))

    def widths(self, production: int) -> list[int | None]:
        """How many nodes each item with a meaning has: a lexicon's terminal 0, a rule 1, and a list any number."""
        terminals = self.sentence.scanner.numbers
        return [
            0 if item in terminals else None if item in self.lists else 1
            for item in self.reader.productions[production].items
            if not item.startswith("(~") and "" not in terminals.get(item, ())
        ]

    def shares(self, nodes: tuple[Term, ...], widths: list[int | None]) -> Iterator[Targets]:
        """Each way to deal some nodes out to items of these widths."""
        self.cuts += 1
        if self.cuts > MAX_CUTS:
            raise SemparseError(
                "there are too many ways to share the tree's nodes among a rule's repetitions"
            )
        if not widths:
            yield from [()] * (not nodes)
            return
        first, *rest = widths
        most = len(nodes) - rest.count(1)
        for count in [first] if first is not None else range(most + 1) if None in rest else [most]:
            if 0 <= count <= most:
                yield from ((App(LIST, nodes[:count]), *more) for more in self.shares(nodes[count:], rest))


def _read(text: str, sentence: Sentence, synonyms: Mapping[str, str]) -> list[_Written]:
    """The nodes, children first."""
    check_length(text, "derivation")
    stack: list[tuple[str, int, list[int]]] = [("", 0, [])]
    nodes: list[_Written] = []
    leaves: list[str] = []
    for match in re.finditer(r"\(\s*([^\s()]*)|\)|[^\s()]+", text):
        if match[0] == ")" and len(stack) > 1:
            name, start, children = stack.pop()
            stack[-1][2].append(len(nodes))
            nodes.append(_Written(name, start, len(leaves), tuple(children)))
        elif match[1]:
            category, colon, candidate = match[1].partition(":")
            stack.append((category + colon + synonyms.get(candidate, candidate), len(leaves), []))
            if len(stack) - 1 > MAX_DEPTH or len(stack[-2][2]) >= MAX_TOKENS:
                raise SemparseError(
                    f"the derivation is past the limit of {MAX_DEPTH} levels or {MAX_TOKENS} children of one node"
                )
        elif match[0][0] not in "()" and len(stack) > 1:
            found = words(_UNESCAPED.get(match[0], match[0]), sentence.scanner.kept)
            leaves += [word for word in found if not sentence.scanner.ignores(word)]
        else:
            raise SemparseError(
                "expected a tree such as (rule word (rule word))" + caret(text, match.start())
            )
    if len(stack) > 1 or len(stack[0][2]) != 1:
        raise SemparseError(
            "the derivation must be one tree, with every bracket closed" + caret(text, len(text))
        )
    if leaves != list(map(normal, sentence.tokens)):
        raise SemparseError("the derivation's words are not those of the utterance")
    return nodes
