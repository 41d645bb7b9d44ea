"""Score_w(x, y) = w · φ(x, y): the weights, and how they fill the chart's scores."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..grammar.chart.chart import Counts, Scores
from ..grammar.chart.jit import expect_work
from ..grammar.grammar import Grammar
from ..grammar.syntax.tables import Floats, Ints
from . import kernels
from .features import (
    ATTRIBUTES,
    MAX_WEIGHTS,
    UNKNOWN,
    Template,
    Vocabulary,
    column_rates,
    role_columns,
    rule_features,
    rule_rates,
)
from .kernels import FIRST_ROW, LAG, Weights


class Linear:
    def __init__(
        self, grammar: Grammar, vocabulary: Vocabulary, templates: Sequence[Template], lecture: bool
    ) -> None:
        self.grammar, self.vocabulary, self.templates, self.lecture = grammar, vocabulary, templates, lecture
        self.features, self.rule_parts = _numbered(rule_features(grammar, lecture))
        self.columns, self.role_parts = _numbered(role_columns(grammar, lecture))
        self.layout = vocabulary.layout(templates)
        self.weights: Weights = np.zeros(
            len(self.features) + self.layout[-1, FIRST_ROW].item() * len(self.columns), np.float32
        )

    @classmethod
    def untrained(cls, grammar: Grammar) -> "Linear":
        return cls(grammar, Vocabulary(dict.fromkeys(ATTRIBUTES, ())), [], lecture=True)

    @property
    def table(self) -> Weights:
        """(rows, columns) The token features' weights."""
        return self.weights[len(self.features) :].reshape(self.layout[-1, FIRST_ROW], len(self.columns))

    def rule_scores(self) -> Floats:
        expect_work(len(self.rule_parts))
        return kernels.rule_scores(self.weights, self.rule_parts, self.grammar.priorities)

    def token_scores(self, attributes: Ints, offsets: Ints) -> Floats:
        expect_work(2 * len(attributes) * len(self.layout) * len(self.columns))
        roles = len(self.grammar.compiled.roles)
        return kernels.token_scores(self.table, attributes, offsets, self.layout, self.role_parts, roles)

    def scores(self, attributes: Ints) -> Scores:
        """The scores of one sentence."""
        return Scores(
            self.rule_scores(), self.token_scores(attributes, np.array([0, len(attributes)], np.int32))
        )

    def named(self, weights: Weights | None = None) -> Iterator[tuple[str, float]]:
        """Each weight that is not zero, with its feature's name."""
        weights = self.weights if weights is None else weights
        for place in np.flatnonzero(weights).tolist():
            yield self.name(place), float(weights[place])

    def name(self, place: int) -> str:
        """`*[times]` is "times" meaning `*`; `first:a[word -1: b]` is "b" before a phrase labelled `a`."""
        if place < len(self.features):
            return self.features[place]
        row, column = divmod(place - len(self.features), len(self.columns))
        number = int(self.layout[:, FIRST_ROW].searchsorted(row, "right")) - 1
        attribute, nearest, farthest, _ = self.templates[number]
        value = row - self.layout[number, FIRST_ROW]
        text = (
            self.vocabulary.values[attribute][value - UNKNOWN - 1]
            if value > UNKNOWN
            else ("<edge>", "<unknown>")[value]
        )
        if attribute == "bias":
            return f"{self.columns[column].removeprefix('word:')}[]"
        where = f"{nearest:+}" if nearest == farthest else f"{nearest:+}..{farthest:+}"
        prefix = "" if (attribute, where) == ("word", "+0") else f"{attribute} {where}: "
        return f"{self.columns[column].removeprefix('word:')}[{prefix}{text}]"

    def vector(self, attributes: Ints, counts: Counts) -> dict[str, float]:
        """φ(x, y) by name, from a derivation's counts: one plain step of size 1 from zero weights."""
        optimizer = Optimizer(self, 1.0, adaptive=False, weights=np.zeros_like(self.weights))
        optimizer.step(attributes, counts)
        return dict(self.named(optimizer.weights))

    def prune(self) -> None:
        """Zero the token weights that are too small to matter, where there are many."""
        table = self.table
        if np.count_nonzero(table) > 100_000:
            table[np.abs(table) < 0.01] = 0

    def to_stored(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """Weights are stored under their features' names, so that they outlive changes to the compiler."""
        rules = zip(self.features, self.weights[: len(self.features)].tolist(), strict=True)
        document = {
            "lecture": self.lecture,
            "templates": self.templates,
            "vocabulary": self.vocabulary.values,
            "columns": self.columns,
            "rule_weights": {name: weight for name, weight in rules if weight},
        }
        rows, columns = np.nonzero(self.table)
        sizes = np.bincount(rows, minlength=len(self.table)).astype(np.int32)
        return document, {
            "row_sizes": sizes,
            "columns": columns.astype(np.int32),
            "weights": self.table[rows, columns],
        }

    @classmethod
    def from_stored(
        cls, grammar: Grammar, document: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]
    ) -> "Linear":
        templates = [Template(*template) for template in document["templates"]]
        vocabulary = Vocabulary(document["vocabulary"])
        sizes = arrays["row_sizes"]
        if int(vocabulary.layout(templates)[-1, FIRST_ROW]) != len(sizes) or sizes.sum() != len(
            arrays["weights"]
        ):
            raise ValueError("the weights do not fit the vocabulary")
        if len(sizes) * len(document["columns"]) > 2 * MAX_WEIGHTS:
            raise ValueError("there are too many weights")
        linear = cls(grammar, vocabulary, templates, document["lecture"])
        linear.weights[: len(linear.features)] = [
            document["rule_weights"].get(name, 0) for name in linear.features
        ]
        places = {name: place for place, name in enumerate(linear.columns)}
        columns = np.array([places[name] for name in document["columns"]], np.int32)[arrays["columns"]]
        linear.table[np.repeat(np.arange(len(sizes)), sizes), columns] = arrays["weights"]
        if not (
            np.isfinite(arrays["weights"]).all() and np.isfinite(linear.weights[: len(linear.features)]).all()
        ):
            raise ValueError("a weight is not a number")
        return linear


class Optimizer:
    """The update w ← w + η (φ(x, y) − φ(x, ỹ)), either plain or with AdaGrad and averaging."""

    def __init__(self, linear: Linear, eta: float, adaptive: bool, weights: Weights | None = None) -> None:
        self.linear, self.eta, self.adaptive = linear, eta, adaptive
        self.weights = linear.weights if weights is None else weights
        self.history = np.zeros((len(self.weights), 2), np.float32)
        self.rule_rates = rule_rates(linear.grammar, linear.features, lexical=len(linear.templates) == 1)
        self.rates = column_rates(linear.templates, linear.columns)
        self.time = 0

    def step(self, attributes: Ints, counts: Counts) -> None:
        linear = self.linear
        expect_work(len(linear.rule_parts) + counts.tokens.size)
        kernels.step(
            self.weights, self.history, float(self.time), self.eta, self.adaptive,
            counts.weights, linear.rule_parts, self.rule_rates,
            counts.tokens, linear.role_parts, self.rates, attributes, linear.layout,
        )  # fmt: skip

    def average(self) -> Weights:
        """The mean of the weights since `restart_average`."""
        if not (self.adaptive and self.time):
            return self.weights.copy()
        mean: Weights = self.history[:, LAG] / np.float32(-self.time)
        mean += self.weights
        return mean

    def restart_average(self) -> None:
        self.history[:, LAG], self.time = 0, 0


def _numbered(groups: Sequence[Sequence[str]]) -> tuple[list[str], Ints]:
    """The distinct names, and a (group, name) pair of numbers for each member of each group."""
    numbers: dict[str, int] = {}
    pairs = [
        each
        for n, group in enumerate(groups)
        for name in group
        for each in (n, numbers.setdefault(name, len(numbers)))
    ]
    return list(numbers), np.array(pairs, np.int32).reshape(-1, 2)
