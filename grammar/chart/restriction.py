"""GEN(x, r): the grammar intersected with one sentence's target, for the same kernels to run on.

Goals are (symbol, what its meanings must be). They are solved from the root down by running each rule's
meaning backwards, so the work grows with the target and hardly with the grammar.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from ..errors import SemparseError
from ..logic.meanings import AnyCase, Bag, Target, children_for
from ..logic.terms import LIST, Hole, Term, Text, head_of
from ..syntax.binary import NONE, Rule
from ..syntax.compiler import Compiled
from ..syntax.rules import TYPED, VALUE
from ..syntax.scanner import Sentence
from ..syntax.tables import SOURCE, Tables
from .derivations import Reader
from .subgrammar import Span, Subgrammar

MAX_GOALS = 200_000
Targets = tuple[Target, ...]


class Restrictor:
    def __init__(self, compiled: Compiled, reader: Reader) -> None:
        self.compiled, self.reader = compiled, reader
        self.by_head: dict[tuple[int, Term | None], list[tuple[Rule, int]]] = {}

    @cached_property
    def by_parent(self) -> dict[int, list[tuple[Rule, int]]]:
        found = defaultdict(list)
        for row, source in enumerate(self.compiled.tables.rules[:, SOURCE].tolist()):
            rule = self.compiled.binary.rules[source]
            found[rule.parent].append((rule, row))
        return found

    def rules_for(self, symbol: int, head: Term | None) -> list[tuple[Rule, int]]:
        """A symbol's rules, less those that only pass up a child with another head."""
        if (symbol, head) not in self.by_head:
            self.by_head[symbol, head] = [
                (rule, row) for rule, row in self.by_parent[symbol] if head is None or self.allows(rule, head)
            ]
        return self.by_head[symbol, head]

    def allows(self, rule: Rule, head: Term) -> bool:
        productions = self.reader.productions
        passes = all(type(productions[number].meaning) is Hole for number in rule.action.completes)
        if rule.right != NONE or rule.action.before or rule.action.after or not passes:
            return True
        child = self.compiled.binary.symbols[rule.left]
        return child.values != 1 or child.head in (None, head)


class Goals:
    """`solve_root(form)` gives the derivations of a logical form, for a grammar without lambdas."""

    def __init__(self, restrictor: Restrictor, sentence: Sentence) -> None:
        self.restrictor, self.sentence, self.reader = restrictor, sentence, restrictor.reader
        self.symbols = restrictor.compiled.binary.symbols
        self.result = Subgrammar(restrictor.compiled.tables)
        self.solved: dict[tuple[int, Targets], int | None] = {}
        self.inverted: dict[tuple[int, Target], list[tuple[Targets, Span]]] = {}

    def solve_root(self, target: Target) -> Tables | None:
        root = self.solve(len(self.symbols) - 1, (target,))
        return None if root is None else self.result.finish(root)

    def solve(self, symbol: int, targets: Targets) -> int | None:
        """The copy of a symbol that has these meanings, or None if it cannot."""
        key = symbol, targets
        if key in self.solved:
            return self.solved[key]
        if len(self.solved) > MAX_GOALS:
            raise SemparseError("the form has too many unordered arguments to search")
        if self.symbols[symbol].terminal != NONE:
            self.solved[key] = self.leaf(symbol, targets[0] if targets else None)
            return self.solved[key]
        result = self.result
        # A goal that meets itself further down is taken as solved: if it is not, that rule never fires.
        self.solved[key] = goal = result.symbol(symbol)
        placed: dict[Span, int] = {None: goal}
        for rule, row in self.restrictor.rules_for(symbol, self.head(targets)):
            for wanted, span in self.undo(rule, targets):
                cut = self.symbols[rule.left].values
                right = NONE if rule.right == NONE else self.solve(rule.right, wanted[cut:])
                if right is not None and (left := self.solve(rule.left, wanted[:cut])) is not None:
                    if span not in placed:
                        placed[span] = result.symbol(symbol, span)
                    result.rules[placed[span]].append((left, right, row))
        if len(placed) > 1:
            result.gather(goal, [copy for copy in placed.values() if copy != goal])
        self.solved[key] = goal if result.rules[goal] else None
        return self.solved[key]

    def head(self, targets: Targets) -> Term | None:
        if len(targets) != 1 or targets[0] is None:
            return None
        target = targets[0]
        head = LIST if isinstance(target, Bag) else "" if isinstance(target, AnyCase) else head_of(target)
        return head if type(head) is str else ""

    def leaf(self, symbol: int, target: Target) -> int | None:
        if target is None:
            return self.result.symbol(symbol)
        terminal = self.symbols[symbol].terminal
        names = self.sentence.names
        entries = [n for n, name in enumerate(names) if name.terminal == terminal and name.term == target]
        copies = [self.result.symbol(symbol, entry=entry) for entry in entries]
        if len(copies) <= 1:
            return copies[0] if copies else None
        return self.result.gather(self.result.symbol(symbol), copies)

    def undo(self, rule: Rule, targets: Targets) -> Sequence[tuple[Targets, Span]]:
        """What the children must mean for a rule to give these meanings, and where it must then lie."""
        before, after, completes = rule.action
        found: Sequence[tuple[Targets, Span]] = ((targets, None),)
        for production in reversed(completes):
            found = [
                (wanted[:-1] + children, span or place)
                for wanted, span in found
                for children, place in self.invert(production, wanted[-1])
                if not (span and place and span != place)
            ]
        if after:
            found = [(rest, span) for wanted, span in found for rest in self.undo_empty(after, wanted)]
        if before:
            kept = self.symbols[rule.left].values
            found = [
                (wanted[len(wanted) - kept :], span)
                for wanted, span in found
                for _ in self.undo_empty(before, wanted[: len(wanted) - kept])
            ]
        return found

    def undo_empty(self, productions: Sequence[int], targets: Targets) -> list[Targets]:
        found = [targets]
        for production in reversed(productions):
            found = [
                wanted[:-1] + children
                for wanted in found
                for children, span in self.invert(production, wanted[-1])
                if span is None or span[0] == span[1]
            ]
        return found

    def invert(self, production: int, target: Target) -> list[tuple[Targets, Span]]:
        key = production, target
        if key not in self.inverted:
            self.inverted[key] = list(self.inversions(production, target))
        return self.inverted[key]

    def inversions(self, production: int, target: Target) -> Iterator[tuple[Targets, Span]]:
        meaning, arity = self.reader.productions[production].meaning, self.reader.arities[production]
        if target is None or meaning not in (TYPED, VALUE):
            yield from ((children, None) for children in children_for(meaning, arity, target))
            return
        sentence, length = self.sentence, len(self.sentence.tokens)
        spell = str.lower if type(target) is AnyCase else str
        if isinstance(target, Text | AnyCase):
            wanted, tokens = sentence.scanner.tokenize(target.value), list(map(spell, sentence.tokens))
            spans = [(start, start + len(wanted)) for start in range(length + 1)]
            spans = [(start, end) for start, end in spans if tokens[start:end] == wanted]
            target = Text(target.value)
        else:
            spans = [(start, start + 1) for start in range(length) if type(target) in (int, float)]
        for span in spans:
            value = Text(sentence.typed(*span)) if meaning == TYPED else sentence.value(*span)
            if (Text(spell(value.value)) if type(value) is Text else value) == target:
                yield (None,) * arity, span
