"""Derivations as bracketed text: `(number (sign:neg minus) (number:3 three))`."""

import re
from collections.abc import Iterator, Mapping, Sequence

from ..errors import SemparseError, caret
from ..logic.meanings import Target, children_for
from ..logic.terms import LIST, MAX_DEPTH, App, Hole, Splice, Term
from ..syntax.rules import START
from ..syntax.scanner import Sentence
from ..syntax.tables import Tables
from ..syntax.tokens import normal, words
from .derivations import Node
from .restriction import Goals, Restrictor, Targets
from .subgrammar import Span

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


def restrict_to_tree(
    restrictor: Restrictor, sentence: Sentence, text: str, synonyms: Mapping[str, str]
) -> Tables | None:
    """The derivations that a bracketed tree describes. `synonyms` are other spellings of constants."""
    tree = _read(text, sentence, synonyms)
    goals = _TreeGoals(restrictor, sentence)
    found = goals.solve_root(App(LIST, (tree,)))
    if found is None and tree.head == START:  # A start rule that only passes its meaning up has no node.
        found = goals.solve_root(App(LIST, tree.args[2:]))
    return found


class _TreeGoals(Goals):
    """A node is the term `name(start, end, *children)`, and every production means a list of nodes."""

    def head(self, targets: Targets) -> None:
        return None

    def leaf(self, symbol: int, target: Target) -> int | None:
        return self.result.symbol(symbol) if target in (None, App(LIST, ())) else None

    def inversions(self, production: int, target: Target) -> Iterator[tuple[Targets, Span]]:
        assert type(target) is App
        name, arity = self.reader.productions[production].name, self.reader.arities[production]
        nodes, span = target.args, None
        if name:
            if (
                len(nodes) != 1
                or type(node := nodes[0]) is not App
                or node.head not in (name, name.split(":")[0])
            ):
                return
            start, end = node.args[:2]
            assert type(start) is int and type(end) is int
            nodes, span = node.args[2:], (start, end) if start < end else None
        pattern = App(LIST, tuple(Splice(Hole(child)) for child in range(arity)))
        yield from ((children, span) for children in children_for(pattern, arity, App(LIST, nodes)))


def _read(text: str, sentence: Sentence, synonyms: Mapping[str, str]) -> App:
    stack: list[tuple[str, int, list[Term]]] = [("", 0, [])]
    leaves: list[str] = []
    for match in re.finditer(r"\(\s*([^\s()]*)|\)|[^\s()]+", text):
        if match[0] == ")" and len(stack) > 1:
            name, start, children = stack.pop()
            stack[-1][2].append(App(name, (start, len(leaves), *children)))
        elif match[1] and len(stack) <= MAX_DEPTH:
            category, colon, candidate = match[1].partition(":")
            stack.append((category + colon + synonyms.get(candidate, candidate), len(leaves), []))
        elif match[0][0] not in "()" and len(stack) > 1:
            found = words(_UNESCAPED.get(match[0], match[0]), sentence.scanner.kept)
            leaves += [word for word in found if not sentence.scanner.ignores(word)]
        else:
            raise SemparseError(
                "expected a tree such as (rule word (rule word))" + caret(text, match.start())
            )
    if len(stack) > 1 or len(stack[0][2]) != 1 or type(tree := stack[0][2][0]) is not App:
        raise SemparseError(
            "the derivation must be one tree, with every bracket closed" + caret(text, len(text))
        )
    if leaves != list(map(normal, sentence.tokens)):
        raise SemparseError("the derivation's words are not those of the utterance")
    return tree
