"""The feature function φ(x, y), in the two shapes that the chart can use exactly.

*Rule features* come from the facts of a compiled rule. *Token features* pair an attribute of a token or of its
neighbours (a row) with the role that the token plays for some label (a column).
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..grammar.grammar import Grammar
from ..grammar.logic.printing import show
from ..grammar.syntax.binary import Fact
from ..grammar.syntax.compiler import FIRST, LAST
from ..grammar.syntax.scanner import Batch, Sentence
from ..grammar.syntax.splitting import COPY, FILLER, NAME, WORD
from ..grammar.syntax.tables import Floats, Ints
from ..grammar.syntax.tokens import MAX_TOKENS, normal

ROLES = (WORD, FILLER, COPY, NAME, FIRST, LAST)
ATTRIBUTES = ("word", "prefix", "suffix", "shape", "name", "pair", "bias")
"""`name` marks a token inside a lexicon phrase, and `pair` joins a token to the next. `bias` is always on."""
OWN_WORD, PREFIX, SUFFIX, SHAPE, IN_NAME, PAIR, BIAS = range(len(ATTRIBUTES))
EDGE, UNKNOWN = 0, 1
"""The first two values of every attribute: beyond the sentence's ends, and never seen in training."""
MAX_WEIGHTS = 24_000_000


class Template(NamedTuple):
    """An attribute of each token from `nearest` to `farthest` places on. Negative places are to the left."""

    attribute: str
    nearest: int
    farthest: int
    rates: Sequence[float] = ()
    """For each of ROLES, how fast its weights learn. Weak evidence learns slowly, which acts as a prior."""


LEXICAL = [Template("word", 0, 0, (4.0, 1.0, 1.0, 1.0, 0.0, 0.0))]
CONTEXT = [
    #                                  word filler copy name first last
    Template("word", 0, 0, (1.0, 1.0, 1.0, 0.3, 0.5, 0.5)),
    Template("bias", 0, 0, (0.5, 0.5, 0.5, 0.5, 0.5, 0.0)),
    Template("prefix", 0, 0, (0.7, 0.5, 0.5, 0.0, 0.2, 0.2)),
    Template("suffix", 0, 0, (0.3, 0.3, 0.5, 0.0, 0.2, 0.2)),
    Template("shape", 0, 0, (0.3, 0.5, 0.5, 0.0, 0.5, 0.5)),
    Template("name", 0, 0, (1.0, 1.0, 1.0, 1.0, 0.3, 0.3)),
    Template("pair", -1, -1, (0.5, 0.3, 0.5, 0.3, 0.3, 0.0)),
    Template("pair", 0, 0, (0.5, 0.3, 0.5, 0.3, 0.0, 0.3)),
    Template("pair", -2, -2, (0.0, 0.0, 0.0, 0.3, 0.3, 0.0)),
    Template("pair", 1, 1, (0.0, 0.0, 0.0, 0.3, 0.0, 0.3)),
    Template("word", -1, -1, (0.4, 0.0, 0.2, 0.7, 0.7, 0.0)),
    Template("word", 1, 1, (0.4, 0.0, 0.2, 0.7, 0.0, 0.7)),
    Template("name", -1, -1, (0.4, 0.0, 0.0, 0.5, 0.5, 0.0)),
    Template("name", 1, 1, (0.4, 0.0, 0.0, 0.5, 0.0, 0.5)),
    Template("shape", -1, -1, (0.0, 0.0, 0.0, 0.0, 0.5, 0.0)),
    Template("shape", 1, 1, (0.0, 0.0, 0.0, 0.0, 0.0, 0.5)),
    Template("word", -4, -2, (0.2, 0.0, 0.0, 0.3, 0.3, 0.0)),
    Template("word", 2, 4, (0.2, 0.0, 0.0, 0.3, 0.0, 0.3)),
    Template("word", -MAX_TOKENS, MAX_TOKENS, (0.0, 0.0, 0.0, 0.1, 0.2, 0.0)),
]
NEAR_CONTEXT = [
    Template("word", 0, 0, (1.0, 0.3, 0.0, 0.5, 0.3, 0.3)),
    Template("bias", 0, 0, (0.3, 0.1, 0.0, 0.5, 0.5, 0.0)),
    Template("prefix", 0, 0, (0.5, 0.1, 0.0, 0.0, 0.0, 0.0)),
    Template("suffix", 0, 0, (0.2, 0.0, 0.0, 0.0, 0.0, 0.0)),
    Template("name", 0, 0, (0.5, 0.15, 0.0, 1.0, 0.0, 0.0)),
    Template("pair", -1, -1, (0.3, 0.0, 0.0, 0.3, 0.0, 0.0)),
    Template("pair", 0, 0, (0.3, 0.0, 0.0, 0.3, 0.0, 0.0)),
    Template("word", -1, -1, (0.15, 0.0, 0.0, 0.3, 0.2, 0.0)),
    Template("word", 1, 1, (0.15, 0.0, 0.0, 0.3, 0.0, 0.2)),
    Template("word", -2, 2, (0.4, 0.0, 0.0, 0.0, 0.0, 0.0)),
    Template("word", -MAX_TOKENS, MAX_TOKENS, (0.0, 0.0, 0.0, 0.0, 0.1, 0.0)),
]
"""For answers alone, which say too little to learn much from a word's surroundings."""


@lru_cache(maxsize=1 << 12)
def pieces(label: str) -> tuple[str, ...]:
    """The words in a label's name. Labels that share one (`largest`, `largest_one`) share some weights.

    In a dotted name (`book.max.price`), the first part says what the label gives, and is a piece of its own.
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label)
    gives = [normal(label.partition(".")[0]) + "."] if re.fullmatch(r"\w+\.[^\W\d].*", label) else []
    return tuple(dict.fromkeys(re.findall(r"[^\W_]+", normal(spaced)) + gives))


def rule_features(grammar: Grammar, lecture: bool) -> list[list[str]]:
    """The names of the features behind each of the grammar's rule weights."""
    names = fact_names(grammar, lecture)
    return [[name for fact in facts for name in names(fact)] for facts in grammar.compiled.facts]


def fact_names(grammar: Grammar, lecture: bool) -> Callable[[Fact], list[str]]:
    """A function from a fact about a rule to its features."""
    productions = grammar.reader.productions
    labels = {fact[-1] for facts in grammar.compiled.facts for fact in facts}
    shared = _shared_pieces(labels)

    def names(fact: Fact) -> Iterator[str]:
        if fact[0] == "top":
            yield f"top[{fact[1]}]"
        elif lecture:
            return
        elif fact[0] == "rule":
            production = productions[int(fact[1])]
            rule = f"{production.category}: {' '.join(production.items)} => {show(production.meaning)}"
            yield f"rule[{rule}]"
            if fact[2] and fact[2] not in production.name:
                yield f"rule[{rule}, {fact[2]}]"
        elif fact[0] == "child":
            _, parent, place, child = fact
            yield f"child[{parent}.{place} > {child}]"
            yield from (f"child[~{piece} > {child}]" for piece in shared(parent))
            yield from (f"child[{parent} > ~{piece}]" for piece in shared(child))
        elif fact[0] == "after":
            _, owner, later, earlier = fact
            yield f"sibling[{earlier} then {later}]"
            yield f"sibling[{owner}: {earlier} then {later}]"

    return cache(lambda fact: list(names(fact)))


def rule_rates(grammar: Grammar, features: Sequence[str], lexical: bool) -> Floats:
    """How fast each rule feature learns. In a `lexical` model, a word's own weight should decide its meaning,
    so a parent learns only slowly which bare constants it likes as children."""
    phrases = tuple(f" > {label}]" for role, label in grammar.compiled.roles if role == FIRST)
    slow = [lexical and name.startswith("child[") and not name.endswith(phrases) for name in features]
    return np.where(slow, 0.1, [0.5 if "~" in name else 1.0 for name in features])


def _shared_pieces(labels: set[str]) -> Callable[[str], list[str]]:
    counts = Counter(piece for label in labels for piece in pieces(label))
    return lambda label: [piece for piece in pieces(label) if counts[piece] > 1]


def role_columns(grammar: Grammar, lecture: bool) -> list[list[str]]:
    """For each of the grammar's roles, the columns whose weights add up to its score."""
    roles = grammar.compiled.roles
    shared = _shared_pieces({label for role, label in roles if role == WORD})
    columns = []
    for role, label in roles:
        columns.append([f"{role}:{label}"])
        if not lecture:
            columns[-1] += [f"{role}:"] + [f"{role}:~{piece}" for piece in shared(label) if role == WORD]
    return columns


class Vocabulary:
    """Numbers the values of each attribute."""

    def __init__(self, values: Mapping[str, Sequence[str]]) -> None:
        self.values = values
        self.numbers = [
            {value: n for n, value in enumerate(values[name], UNKNOWN + 1)} for name in ATTRIBUTES
        ]
        self.numbers_of = lru_cache(maxsize=1 << 16)(self._numbers_of)

    @classmethod
    def collect(
        cls,
        sentences: Sequence[Sentence],
        templates: Sequence[Template],
        columns: int,
        more: Sequence[str] = (),
    ) -> "Vocabulary":
        """The values in the training sentences, and in `more` words. The rarest go if there are too many."""
        counts: list[Counter[str]] = [Counter() for _ in ATTRIBUTES]
        frequencies = Counter(token for sentence in sentences for token in sentence.tokens)
        for token, frequency in [*frequencies.items(), *((word, 2) for word in more)]:
            for counter, value in zip(counts, _spellings(token), strict=False):
                counter[value] += frequency
        used = Counter(template.attribute for template in templates)
        for sentence in sentences if used["pair"] else ():
            names, pairs = _in_context(sentence)
            counts[IN_NAME].update(names)
            counts[PAIR].update(pairs)
        least = 1
        while True:
            values = {
                name: sorted(
                    value for value, count in counter.items() if value and count >= least + (name == "pair")
                )
                for name, counter in zip(ATTRIBUTES, counts, strict=True)
            }
            if sum(len(values[name]) * uses for name, uses in used.items()) * columns <= MAX_WEIGHTS:
                return cls({name: each if used[name] else [] for name, each in values.items()})
            least += 1

    def _numbers_of(self, token: str) -> list[int]:
        word, *others = (self.numbers[n].get(value, -1) for n, value in enumerate(_spellings(token)))
        return [max(word, UNKNOWN), *others, -1, -1, UNKNOWN]

    def attributes(self, batch: Batch) -> Ints:
        """(tokens, attributes) The number of each value, or -1 where there is none."""
        table = np.array(list(map(self.numbers_of, batch.types)), np.int32).reshape(-1, len(ATTRIBUTES))[
            batch.ids
        ]
        if self.numbers[PAIR] or self.numbers[IN_NAME]:
            names, pairs, name_of, pair_of = [], [], self.numbers[IN_NAME].get, self.numbers[PAIR].get
            for sentence in batch.sentences:
                its_names, its_pairs = _in_context(sentence)
                names += [name_of(name, UNKNOWN) if name else -1 for name in its_names]
                pairs += [pair_of(pair, -1) for pair in its_pairs]
            table[:, IN_NAME], table[:, PAIR] = names, pairs
        return table

    def layout(self, templates: Sequence[Template]) -> Ints:
        """(templates + 1, 4) Attribute, nearest place, farthest place and first row. The last row only closes."""
        rows, layout = 0, []
        for attribute, nearest, farthest, _ in templates:
            layout.append((ATTRIBUTES.index(attribute), nearest, farthest, rows))
            rows += len(self.values[attribute]) + UNKNOWN + 1
        return np.array([*layout, (0, 0, 0, rows)], np.int32)


def column_rates(templates: Sequence[Template], columns: Sequence[str]) -> Floats:
    """(templates, columns)"""
    roles = [ROLES.index(column.partition(":")[0]) for column in columns]
    return np.ascontiguousarray(np.array([template.rates for template in templates], float)[:, roles])


def _spellings(token: str) -> tuple[str, str, str, str]:
    word = normal(token)
    if token[-1].isdigit():
        shape = re.sub(r"\d", "9", word)[:5]
    else:  # Lower case has no shape, so that a model trained on it ignores capitals.
        shape = "" if token == token.lower() else "AA" if token[1:] != token[1:].lower() else "Aa"
    return word, word[:5], word[-3:] if len(word) > 3 else "", shape


def _in_context(sentence: Sentence) -> tuple[list[str], list[str]]:
    """Each token's `name` and `pair`. In a pair, a token of a name stands for any name of its kind."""
    words = list(map(normal, sentence.tokens))
    names = [""] * len(words)
    spans: dict[tuple[int, int], set[str]] = {}
    for name in sentence.names:
        spans.setdefault((name.start, name.end), set()).add(sentence.scanner.labels[name.terminal])
    for start, end in sorted(spans, key=lambda span: span[0] - span[1]):
        if not any(names[start:end]):
            kinds = "|".join(sorted(spans[start, end]))
            names[start:end] = words[start:end] = [f"<{kinds}>"] + [f"+<{kinds}>"] * (end - start - 1)
    return names, [f"{first} {second}" for first, second in pairwise([*words, ""])]
