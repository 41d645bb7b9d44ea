"""A parser's reading of one utterance. What costs time is worked out only when it is asked for."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..grammar.chart.brackets import write_tree
from ..grammar.chart.derivations import Node, Steps
from ..grammar.logic.formulas import STYLES, show_formula
from ..grammar.logic.printing import show
from ..grammar.logic.terms import Term
from ..grammar.syntax.tables import Ints
from .confidence import Doubts
from .model import Branch

if TYPE_CHECKING:
    from .charts import Charts


class Parse:
    """`error` says why there is no parse. If it is set, the form, denotation, score and the rest are None."""

    route: Ints | None = None
    """The derivation's steps, unless it is the chart's best."""
    alternatives: Sequence["Parse"] = ()
    outranked_by: "Parse | None" = None
    _doubts: Doubts | None = None
    _confidence: float | None = None

    def __init__(
        self,
        charts: "Charts",
        index: int,
        utterance: str,
        steps: Steps = (),
        term: Term | None = None,
        score: float | None = None,
        value: Any = None,
        error: str | None = None,
    ) -> None:
        self._charts, self._index, self._steps = charts, index, steps
        self.utterance, self.term, self.score, self.error = utterance, term, score, error
        self.value = value
        """The denotation as the executor gave it."""

    def __bool__(self) -> bool:
        return self.error is None

    def __repr__(self) -> str:
        return f"Parse({self.utterance!r}, {self.error or self.logical_form!r})"

    @property
    def logical_form(self) -> str | None:
        return None if self.term is None else self._show(self.term)

    def _show(self, term: Term) -> str:
        notation = self._charts.parser.notation
        return show_formula(term, notation.style) if notation.style in STYLES else show(term, notation)

    @property
    def denotation(self) -> Any:
        """The denotation as JSON would hold it; None without an executor."""
        executor = self._charts.parser.executor
        return executor.plain(self.value) if executor else self.value

    @property
    def derivation(self) -> str | None:
        return write_tree(self.root(), self._charts.batch.sentences[self._index]) if self else None

    @property
    def confidence(self) -> float | None:
        """The chance that the meaning is right. Without calibration, the probability of the derivation."""
        parser = self._charts.parser
        if self.score is None:
            return None
        if parser.calibration is None or parser.reranker:
            return self._charts.probability(self._index, self.score)
        if self._confidence is None:
            found, better, left = parser.calibration.confidence(self.doubts()), self.outranked_by, 1.0
            while (
                better is not None
            ):  # It is no likelier than a better reading, and together they are at most 1.
                left -= better.confidence or 0
                found, better = min(found, better.confidence or 0), better.outranked_by
            self._confidence = max(min(found, left), 0.0)
        return self._confidence

    def steps(self) -> Ints:
        return self._charts.route(self._index) if self.route is None else self.route

    def doubts(self) -> Doubts:
        if self._doubts is None:
            self._doubts = self._charts.doubts(self._index, self.steps(), self.score or 0)
        return self._doubts

    @property
    def tokens(self) -> Sequence[str]:
        return self._charts.batch.sentences[self._index].tokens

    def root(self) -> Node:
        return self._charts.parser.grammar.reader.tree(self._steps)

    def as_dict(self) -> dict[str, object]:
        confidence, executor = self.confidence, self._charts.parser.executor
        record: dict[str, object] = {
            "utterance": self.utterance,
            "derivation": self.derivation,
            "logical_form": self.logical_form,
            "denotation": self.denotation,
            "score": self.score and round(self.score, 4),
            "confidence": confidence and round(confidence, 4),
        }
        if executor:
            record |= executor.extras(self.term)
        if self.error:
            record["error"] = self.error
        return record

    def answer(self) -> str:
        denotation = self.denotation
        if denotation is None or type(denotation) is int:
            return "" if denotation is None else str(denotation)
        plain = type(denotation) is str and denotation.isprintable() and denotation
        return plain or json.dumps(denotation, ensure_ascii=False)

    def cells(self) -> list[str]:
        return [self.logical_form or "", self.answer()]

    def text(self) -> str:
        form, answer = self.cells()
        return f"{form} = {answer}" if answer and answer != form else form

    def tree(self) -> Branch | None:
        parser = self._charts.parser

        def branch(node: Node) -> Branch:
            sentence = self._charts.batch.sentences[self._index]
            meaning = self._show(parser.grammar.reader.meaning(node, sentence))
            children = list(map(branch, node.shown()))
            return Branch(node.name.split(":")[0], meaning, sentence.typed(node.start, node.end), children)

        return branch(self.root()) if self else None
