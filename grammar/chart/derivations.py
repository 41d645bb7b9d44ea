"""Read meanings and trees off a derivation's steps."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from ..errors import SemparseError
from ..logic.meanings import Builder, builder
from ..logic.terms import Hole, Term, Text
from ..syntax.compiler import Compiled
from ..syntax.rules import TYPED, VALUE, Rules
from ..syntax.scanner import Sentence
from ..syntax.tables import LEFT, RIGHT, SOURCE, Ints
from .kernels import STEP_END, STEP_RULE

V = TypeVar("V")
Steps = Sequence[Sequence[int]]
"""(rule, start, end) for each step that does something."""


class Node(NamedTuple):
    """A node of a derivation. One with no name is left out when the tree is shown."""

    name: str
    start: int
    end: int
    children: Sequence["Node"]
    production: int
    """Or, for a lexicon phrase, the step's code."""

    def shown(self) -> list["Node"]:
        """The children that have names, with those of the children that have none."""
        return [node for child in self.children for node in ([child] if child.name else child.shown())]


class Reader:
    def __init__(self, rules: Rules, compiled: Compiled) -> None:
        self.productions, self.grammar, self.tables = rules.productions, compiled.binary, compiled.tables
        self.arities = [sum(not rules.silent(item) for item in p.items) for p in rules.productions]
        self.builders = [builder(production.meaning) for production in rules.productions]
        self.acts = np.array([any(rule.action) for rule in self.grammar.rules] + [False])
        self.shortcuts: dict[int, tuple[int, Builder] | None] = {}

    @cached_property
    def rows(self) -> list[list[int]]:
        """(left, right, rule) for each row of the rule table."""
        return list(self.tables.rules[:, [LEFT, RIGHT, SOURCE]].tolist())

    def acting(self, steps: Ints, offsets: Ints | None = None) -> list[Steps]:
        """The steps that do something, for each of the derivations that start at these offsets."""
        rules = steps[:, STEP_RULE]
        (places,) = np.nonzero((rules < -1) | self.acts[np.maximum(rules, -1)])
        kept = steps[places, : STEP_END + 1].tolist()
        if offsets is None:
            return [kept]
        return [kept[start:end] for start, end in pairwise(places.searchsorted(offsets).tolist())]

    def act(
        self, rule: int, stack: list[V], start: int, end: int, make: Callable[[int, list[V], int, int], V]
    ) -> None:
        """Apply a rule's productions to the stack. `make` gives a production's value from its children's."""
        _, left, _, (before, after, completes), _, _ = self.grammar.rules[rule]

        def run(productions: Iterable[int], start: int, end: int) -> None:
            for production in productions:
                first = len(stack) - self.arities[production]
                stack[first:] = [make(production, stack[first:], start, end)]

        if before:
            held = [stack.pop() for _ in range(self.grammar.symbols[left].values)]
            run(before, start, start)
            stack += held
        run(after, end, end)
        run(completes, start, end)

    def maker(self, sentence: Sentence) -> Callable[[int, list[Term], int, int], Term]:
        def make(number: int, children: list[Term], start: int, end: int) -> Term:
            production = self.productions[number]
            if production.meaning == TYPED:
                return Text(sentence.typed(start, end))
            if production.meaning == VALUE:
                return sentence.value(start, end)
            try:
                return self.builders[number](children)
            except SemparseError as error:
                raise production.error(error.message) from None

        return make

    def shortcut(self, rule: int) -> tuple[int, Builder] | None:
        """Most rules only replace their children's meanings with one built from them."""
        before, after, completes = self.grammar.rules[rule].action
        first = completes[0] if completes else 0
        passes = all(type(self.productions[number].meaning) is Hole for number in completes[1:])
        if before or after or not passes or self.productions[first].meaning in (TYPED, VALUE):
            return None
        return self.arities[first], self.builders[first]

    def term(self, steps: Steps, sentence: Sentence) -> Term:
        stack: list[Term] = []
        shortcuts = self.shortcuts
        for rule, start, end in steps:
            if rule < 0:
                stack.append(sentence.names[-2 - rule].term)
                continue
            if rule not in shortcuts:
                shortcuts[rule] = self.shortcut(rule)
            if shortcut := shortcuts[rule]:
                first = len(stack) - shortcut[0]
                try:
                    stack[first:] = (shortcut[1](stack[first:]),)
                    continue
                except SemparseError:
                    pass  # The general route fails too, and names the rule.
            self.act(rule, stack, start, end, self.maker(sentence))
        return stack[0]

    def tree(self, steps: Steps) -> Node:
        def make(production: int, children: list[Node], start: int, end: int) -> Node:
            return Node(self.productions[production].name, start, end, children, production)

        stack: list[Node] = []
        rules, productions, arities, new = self.grammar.rules, self.productions, self.arities, tuple.__new__
        for rule, start, end in steps:
            if rule < 0:
                stack.append(Node("", start, end, (), rule))
                continue
            before, after, completes = rules[rule].action
            if before or after:
                self.act(rule, stack, start, end, make)
                continue
            for number in completes:  # `make`, unrolled: this loop is most of the cost of `--format jsonl`.
                first = len(stack) - arities[number]
                stack[first:] = (new(Node, (productions[number].name, start, end, stack[first:], number)),)
        root = stack[0]
        shown = root.shown()
        return root if root.name else shown[0] if shown else root._replace(name="start")

    def meaning(self, node: Node, sentence: Sentence) -> Term:
        if node.production < 0:
            return sentence.names[-2 - node.production].term
        children = [self.meaning(child, sentence) for child in node.children]
        return self.maker(sentence)(node.production, children, node.start, node.end)
