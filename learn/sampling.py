"""Sample (utterance, logical form) pairs from a grammar, as examples to start from."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from heapq import heapify, heappop, heappush
from random import Random
from typing import NamedTuple

from ..grammar.chart.kernels import STEP_SYMBOL
from ..grammar.errors import SemparseError
from ..grammar.syntax.binary import NONE
from ..grammar.syntax.scanner import Computed
from ..grammar.syntax.tables import INNER, SOURCE, TERMINAL, WEIGHT
from ..grammar.syntax.tokens import MAX_TOKENS, words
from .linear import Linear
from .parser import Parser
from .sampled_words import NUMERALS, Words

ROUND = 100
"""How many sentences are drawn and parsed together."""
PATIENCE = 40
"""After this many rounds in a row with nothing new, the grammar is taken to have no more to say."""
ROOM = 8
"""A sentence stops branching once it has up to this many words more than the shortest. Repeats add room."""
GUESSING, LEARNED_GUESSING = 1e-4, 0.1
"""The odds of using a wildcard that could be avoided: without a model, and with one that has words for it."""
SURE = 0.5
"""A model that skips words can parse any jumble of them, so a sample needs this confidence."""


def sample(parser: Parser, count: int, seed: int = 0) -> Iterator[tuple[str, str]]:
    """Up to `count` distinct utterances, each with the form that the parser gives it.

    There are fewer only if the grammar runs out. A smaller count gives the first of the same pairs.
    """
    sampler, grammar = _Sampler(parser.linear, Random(seed)), parser.grammar
    if sampler.shortest[sampler.root] > MAX_TOKENS:
        raise SemparseError(
            "the grammar has no sentence to sample; give each declared terminal phrases with --lexicon"
        )
    if sampler.wordless:
        raise SemparseError("the grammar has only wildcards, and no words to sample; train a model with it")
    given: set[tuple[str, ...]] = set()
    tried: set[_Draw] = set()
    room, stale = ROOM, 0
    while count > 0 and stale < PATIENCE:
        draws = [each for each in dict.fromkeys(map(sampler.draw, [room] * ROUND)) if each not in tried]
        tried.update(draws)
        room += len(draws) < ROUND // 4
        stale += 1
        for draw, parse in zip(draws, parser.parse_batch([each.text for each in draws]), strict=True):
            if (key := words(draw.text, grammar.scanner.kept)) in given or not parse.logical_form:
                continue
            # A copy or a wildcard may swallow words that were drawn for something else, and then the form is off.
            matched = grammar.tables.symbols[parse.steps()[:, STEP_SYMBOL], TERMINAL].tolist()
            if tuple(sorted(each for each in matched if each != INNER)) != draw.terminals:
                continue
            if parser.calibration is None or (parse.confidence or 0) >= SURE:
                given.add(key)
                yield draw.text, parse.logical_form
                stale = 0
                if (count := count - 1) == 0:
                    return


class _Draw(NamedTuple):
    text: str
    terminals: tuple[int, ...]
    """Sorted."""


class _Sampler:
    """Expands the compiled grammar from its root. That has no empty rule and no unary cycle, and it has a
    rule for each parent and child, so that a model's weights say which go together."""

    def __init__(self, linear: Linear, random: Random) -> None:
        self.random, grammar = random, linear.grammar
        self.pattern, binary = grammar.scanner.pattern, grammar.compiled.binary
        self.root, vocabulary = len(binary.symbols) - 1, Words(linear, random)
        self.terminals = [symbol.terminal for symbol in binary.symbols]
        computed = {
            terminal: partial(
                _Sampler(Linear.untrained(values.grammar), random).numeral, values.as_computed()
            )
            for name, values in grammar.computed.items()
            for terminal in grammar.scanner.numbers.get(name, {}).values()
        }
        self.leaves: dict[int, Callable[[], str]] = {
            number: source
            for number, symbol in enumerate(binary.symbols)
            if symbol.terminal != NONE
            and (source := computed.get(symbol.terminal) or vocabulary.source(symbol))
        }
        rules = [(r.parent, (r.left,) if r.right == NONE else (r.left, r.right)) for r in binary.rules]
        self.shortest = _least(rules, dict.fromkeys(self.leaves, 1), len(binary.symbols))
        guessed = {leaf: int(vocabulary.is_guess(binary.symbols[leaf])) for leaf in self.leaves}
        self.wordless = all(guessed.values()) and not vocabulary.known
        guesses = _least(rules, guessed, len(binary.symbols))
        reluctance = math.log(LEARNED_GUESSING if vocabulary.known else GUESSING)
        scores = linear.rule_scores().tolist()
        self.choices: dict[int, list[tuple[tuple[int, ...], float, float]]] = {}
        """For each symbol's rules: the children, how many words they add to its shortest, and the odds."""
        for source, weight in grammar.tables.rules[:, [SOURCE, WEIGHT]].tolist():
            parent, children = rules[source]
            if (length := sum(self.shortest[child] for child in children)) < math.inf:
                score = scores[weight] + reluctance * (sum(guesses[n] for n in children) - guesses[parent])
                self.choices.setdefault(parent, []).append(
                    (children, length - self.shortest[parent], math.exp(min(max(score, -50), 50)))
                )

    def numeral(self, category: Computed) -> str:
        """A small whole number if one turns up, since a number grammar's other phrases are rare in use."""
        for _ in range(20):
            digits = self.random.random() < 0.3
            text = (
                str(self.random.choice(NUMERALS)) if digits else self.draw(self.random.choice((0, 0, 1))).text
            )
            spelled = words(text)
            values = [term for start, end, term in category.values(spelled) if end - start == len(spelled)]
            if values and values[0] in range(1, 100):
                break
        return text

    def draw(self, room: int) -> _Draw:
        random, left = self.random, float(self.random.randint(min(room, 1), room))
        urge = max(room / ROOM, 1) ** 2  # To grow, once the short sentences are used up.
        symbols, below, pending = [self.root], dict[int, range](), [0]
        while pending:  # In any order, or the first phrases would use up all the room.
            node = pending.pop(random.randrange(len(pending)))
            if symbols[node] not in self.leaves:
                allowed = [each for each in self.choices[symbols[node]] if left > 0 or each[1] == 0]
                odds = [odds * urge if added else odds for _, added, odds in allowed]
                children, added, _ = random.choices(allowed, odds)[0]
                below[node] = range(len(symbols), len(symbols) + len(children))
                symbols += children
                pending += below[node]
                left -= added
        text, stack = "", [0]
        while stack:
            if (node := stack.pop()) in below:
                stack += reversed(below[node])
            else:
                text = self.joined(text, self.leaves[symbols[node]]())
        return _Draw(text, tuple(sorted(self.terminals[each] for each in symbols if each in self.leaves)))

    def joined(self, text: str, phrase: str) -> str:
        """With a space between, except before punctuation and in scripts that are written without."""
        seam = text[-1:] + phrase[:1]
        unspaced = seam.isalpha() and not any(map(str.isascii, seam))
        tight = (unspaced or phrase in [*".,;:!?。，？"]) and len(self.pattern.findall(seam)) == 2
        return text + phrase if tight or not text else f"{text} {phrase}"


def _least(rules: Sequence[tuple[int, tuple[int, ...]]], leaves: dict[int, int], symbols: int) -> list[float]:
    """The least total cost of the leaves under each symbol: Knuth's generalisation of Dijkstra's algorithm."""
    uses: list[list[tuple[int, tuple[int, ...]]]] = [[] for _ in range(symbols)]
    for rule in rules:
        for child in rule[1]:
            uses[child].append(rule)
    least, agenda = [math.inf] * symbols, [(float(cost), leaf) for leaf, cost in leaves.items()]
    heapify(agenda)
    while agenda:
        cost, symbol = heappop(agenda)
        if least[symbol] == math.inf:
            least[symbol] = cost
            for parent, children in uses[symbol]:
                if (total := sum(least[child] for child in children)) < math.inf:
                    heappush(agenda, (total, parent))
    return least
