"""A grammar with weights: the model that `semparse train` makes."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from ..data.examples import Examples
from ..grammar.chart.chart import Chart, Counts, Scores, parse_all
from ..grammar.chart.derivations import Steps
from ..grammar.chart.search import Search
from ..grammar.errors import SemparseError
from ..grammar.executor import FAILURES, Executor
from ..grammar.grammar import Grammar
from ..grammar.logic.printing import CALLS, Notation, show
from ..grammar.logic.terms import Term, Text
from ..grammar.syntax.rules import Rules
from ..grammar.syntax.tables import Floats, Ints
from .confidence import Calibration
from .linear import Linear
from .model import Model
from .modelfile import Stored
from .parses import Parse
from .reports import Evaluation
from .reranking import CANDIDATES, Reranker

KIND = "parser"
MAX_K = 1000
BATCH_SCORES = 400_000
"""Tokens times roles in one call of the kernels: enough to hide Python's overhead, and little enough to cache."""


class Parser(Model[Parse]):
    def __init__(self, linear: Linear, executor: Executor | None = None, notation: Notation = CALLS) -> None:
        self.linear, self.grammar, self.executor, self.notation = linear, linear.grammar, executor, notation
        self.executor_name: str | None = None
        self.calibration = Calibration()
        self.reranker: Reranker | None = None
        self.min_confidence: float | None = None
        """Decline a parse below this. None declines only what is outside the domain, and 0 declines nothing."""
        self.summary: dict[str, Any] = {}
        """How the model was trained."""
        self.attachments: dict[str, Any] = {}
        """JSON that a domain keeps in the model file, such as where its tables are."""

    @cached_property
    def rule_scores(self) -> Scores:
        return Scores(self.linear.rule_scores(), np.zeros((0, 0)))

    def weights(self) -> dict[str, float]:
        """The weights that are not zero, by feature name."""
        return dict(self.linear.named()) | (self.reranker.weights if self.reranker else {})

    def features(self, utterance: str, k: int = 1) -> list[tuple[Parse, dict[str, float]]]:
        """The k best readings, each with its feature vector φ(x, y)."""
        charts = Charts(self, [utterance])
        found = []
        for parse, steps in islice(charts.readings(0, k), k):
            counts = Counts.like(charts.scores)
            counts.add(self.grammar.tables, steps, 1.0)
            found.append((parse, self.linear.vector(charts.attributes, counts)))
        return found

    def charts(self, texts: Sequence[str]) -> Iterator["Charts"]:
        if self.executor:
            self.executor.refresh()
        characters = 5 * BATCH_SCORES // (len(self.grammar.compiled.roles) + 1)
        start = size = 0
        for end, text in enumerate(texts, 1):
            size += len(text)
            if size > characters or end == len(texts):
                yield Charts(self, texts[start:end])
                start, size = end, 0

    def parse_batch(self, texts: Sequence[str], k: int = 1) -> list[Parse]:
        if not 1 <= k <= MAX_K:
            raise SemparseError(f"k must be from 1 to {MAX_K}")
        return [parse for charts in self.charts(texts) for parse in charts.parses(k, self.min_confidence)]

    def measure(self, examples: Examples) -> Evaluation:
        from .metrics import measure

        return measure(self, examples)

    def stored(self) -> Stored:
        weights, arrays = self.linear.to_stored()
        document = {
            "rules": self.grammar.rules.to_json(),
            "weights": weights,
            "executor": self.executor_name,
            "notation": self.notation,
            "calibration": self.calibration,
            "reranker": self.reranker and [self.reranker.name, self.reranker.weights],
            "summary": self.summary,
            "attachments": self.attachments,
        }
        return Stored(KIND, document, arrays)

    @classmethod
    def restore(cls, stored: Stored) -> "Parser":
        """The caller supplies the code: the executor, and the reranker's feature function."""
        document = stored.document
        linear = Linear.from_stored(
            Grammar(Rules.from_json(document["rules"])), document["weights"], stored.arrays
        )
        parser = cls(linear, None, Notation(*map(str, document["notation"])))
        parser.executor_name, parser.summary = document["executor"], dict(document["summary"])
        parser.attachments = dict(document["attachments"])
        parser.calibrate(Calibration.from_json(document["calibration"]))
        return parser

    def calibrate(self, calibration: Calibration) -> None:
        self.calibration = calibration
        if calibration.unknown_rate is not None:
            self.grammar.scanner.known = self.linear.vocabulary.numbers[0]


class Charts:
    """A parser at work on one batch of texts."""

    def __init__(self, parser: Parser, texts: Sequence[str]) -> None:
        self.parser, self.texts = parser, texts
        self.refused: dict[int, str] = {}
        tokens = []
        for index, text in enumerate(texts):
            try:
                tokens.append(parser.grammar.tokenize(text))
            except SemparseError as error:
                self.refused[index] = error.message
                tokens.append([])
        self.batch = parser.grammar.scanner.scan(texts, tokens)
        self.attributes: Ints = parser.linear.vocabulary.attributes(self.batch)
        self.scores = parser.rule_scores.with_tokens(
            parser.linear.token_scores(self.attributes, self.batch.token_offsets)
        )

    def span(self, index: int) -> slice:
        return slice(*self.batch.token_offsets[index : index + 2])

    def chart(self, index: int) -> Chart:
        scores = self.scores.with_tokens(self.scores.tokens[self.span(index)])
        return Chart(self.parser.grammar.tables, scores, self.batch.hits_of(index))

    @cached_property
    def totals(self) -> Floats:
        return parse_all(self.parser.grammar.tables, self.scores, self.batch, summing=True)[0]

    def confidence(self, index: int, score: float, steps: Steps) -> float:
        return math.exp(min(score - self.totals[index], 0.0))

    def parses(self, k: int, min_confidence: float | None) -> list[Parse]:
        parser, found = self.parser, []
        reader = parser.grammar.reader
        scores, steps, offsets = parse_all(parser.grammar.tables, self.scores, self.batch)
        quick = k == 1 and parser.reranker is None
        for index, (score, its_steps) in enumerate(
            zip(scores.tolist(), reader.acting(steps, offsets), strict=True)
        ):
            try:
                if not its_steps:
                    parse = self.failure(
                        index, self.refused.get(index) or parser.grammar.why_no_parse(self.batch, index)
                    )
                else:
                    parse = self.reading(
                        index, its_steps, reader.term(its_steps, self.batch.sentences[index]), score
                    )
                    if not quick or parse.error:
                        parse = self.ranked(index, k) or parse
            except SemparseError as error:
                parse = self.failure(index, str(error))
            found.append(parse)
        return found

    def failure(self, index: int, error: str) -> Parse:
        return Parse(self, index, self.texts[index], error=error)

    def reading(self, index: int, steps: Steps, term: Term, score: float) -> Parse:
        if executor := self.parser.executor:
            try:
                value = executor.execute(term)
            except FAILURES as error:
                return self.failure(
                    index, f"no parse can be executed: {show(term)} gives {type(error).__name__}: {error}"
                )
        else:
            value = term.value if type(term) is Text else term if type(term) in (int, float) else None
        return Parse(self, index, self.texts[index], steps, term, score, value)

    def readings(self, index: int, k: int) -> Iterator[tuple[Parse, Ints]]:
        """Distinct forms that can be executed, best first, each with its steps."""
        chart, reader, executor = self.chart(index), self.parser.grammar.reader, self.parser.executor
        runs = executor.key() if executor else lambda term: term
        effort = 200_000 + 2000 * k
        search = Search(
            chart, reader, self.batch.sentences[index], lambda t: None if runs(t) is None else t, effort
        )
        for item in search.items():
            steps = search.steps(item)
            if parse := self.reading(index, reader.acting(steps)[0], item.term, chart.value - item.regret):
                yield parse, steps

    def ranked(self, index: int, k: int) -> Parse | None:
        reranker = self.parser.reranker
        wanted = max(k, CANDIDATES) if reranker else k
        parses = [parse for parse, _ in islice(self.readings(index, wanted), wanted)]
        if reranker:
            parses = reranker.rerank(parses)
        if parses:
            parses[0].alternatives = parses[1:k]
        return parses[0] if parses else None
