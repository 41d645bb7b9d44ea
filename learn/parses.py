"""A parser's reading of one utterance. What costs time is worked out only when it is asked for."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..grammar.chart.brackets import write_tree
from ..grammar.chart.derivations import Node, Steps
from ..grammar.logic.formulas import STYLES, show_formula
from ..grammar.logic.printing import show
from ..grammar.logic.terms import Term
from .model import Branch

if TYPE_CHECKING:
    from .parser import Charts


class Parse:
    """`error` says why there is no parse. If it is set, the form, denotation, score and the rest are None."""

    __slots__ = (
        "_charts",
        "_index",
        "_steps",
        "alternatives",
        "error",
        "score",
        "term",
        "utterance",
        "value",
    )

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
        self.alternatives: Sequence[Parse] = ()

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
        return None if self.score is None else self._charts.confidence(self._index, self.score, self._steps)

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
