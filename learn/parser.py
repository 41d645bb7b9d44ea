"""A grammar with weights: the model that `semparse train` makes."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from ..data.examples import Examples
from ..grammar.chart.chart import Counts, Scores
from ..grammar.errors import SemparseError
from ..grammar.executor import Executor
from ..grammar.grammar import Grammar
from ..grammar.logic.printing import CALLS, Notation
from ..grammar.shapes import from_json
from ..grammar.syntax.rules import Rules
from ..grammar.syntax.spelling import Speller
from .charts import Charts
from .confidence import Calibration
from .features import OWN_WORD
from .linear import Linear
from .losses import LabelCost
from .model import Model
from .modelfile import Stored
from .parses import Parse
from .reports import Curve, Evaluation
from .reranking import Reranker
from .scorer import Scorer

KIND = "parser"
MAX_K = 1000
_SCORER = "scorer/"
BATCH_SCORES = 400_000
"""Tokens times roles in one call of the kernels: enough to hide Python's overhead, and little enough to cache."""


class Parser(Model[Parse]):
    def __init__(self, linear: Linear, executor: Executor | None = None, notation: Notation = CALLS) -> None:
        self.linear, self.grammar, self.executor, self.notation = linear, linear.grammar, executor, notation
        self.executor_name: str | None = None
        self.calibration: Calibration | None = None
        self.reranker: Reranker | None = None
        self.scorer: Scorer | None = None
        self.min_confidence: float | None = None
        """Decline a parse below this. None declines only what is outside the domain, and 0 declines nothing."""
        self.summary: dict[str, Any] = {}
        """How the model was trained."""
        self.attachments: dict[str, Any] = {}
        """JSON that a domain keeps in the model file, such as where its tables are."""

    @property
    def reranks(self) -> bool:
        return self.reranker is not None or (self.scorer is not None and self.scorer.reranks)

    @cached_property
    def rule_scores(self) -> Scores:
        return Scores(self.linear.rule_scores(), np.zeros((0, 0)))

    @cached_property
    def choices(self) -> LabelCost:
        return LabelCost(self.grammar)

    def weights(self) -> dict[str, float]:
        """The weights that are not zero, by feature name."""
        return dict(self.linear.named()) | (self.reranker.weights if self.reranker else {})

    def features(self, utterance: str, k: int = 1) -> list[tuple[Parse, dict[str, float]]]:
        """The k best readings, each with its feature vector φ(x, y)."""
        charts = Charts(self, [utterance])
        found = []
        for parse in islice(charts.readings(0, k), k):
            counts = Counts.like(charts.scores)
            counts.add(self.grammar.tables, parse.steps(), 1.0)
            found.append((parse, self.linear.vector(charts.attributes, counts)))
        return found

    def charts(self, texts: Sequence[str]) -> Iterator[Charts]:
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

    def usual_column(self) -> str:
        return str(self.summary.get("from", "denotation" if self.executor else "logical_form"))

    def curve(self) -> Curve:
        return list(self.summary.get("curve", []))

    def measure(self, examples: Examples) -> Evaluation:
        from .evaluation.metrics import measure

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
        if self.scorer:
            scorer = self.scorer.stored()
            document["scorer"] = {"kind": scorer.kind, "model": scorer.document}
            arrays |= {_SCORER + name: array for name, array in scorer.arrays.items()}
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
        from_json(Curve, parser.summary.get("curve", []))
        if document["calibration"]:
            parser.calibrate(Calibration.from_json(document["calibration"]))
        if scorer := document.get("scorer"):
            from .neural.scoring import restore_scorer

            arrays = stored.arrays_under(_SCORER)
            parser.scorer = restore_scorer(Stored(scorer["kind"], scorer["model"], arrays), linear)
        return parser

    def calibrate(self, calibration: Calibration) -> None:
        self.calibration = calibration
        scanner = self.grammar.scanner
        if not scanner.classes:  # With an open vocabulary, an unknown word is a new word.
            scanner.speller = Speller(scanner.phrases, self.linear.vocabulary.numbers[OWN_WORD])
