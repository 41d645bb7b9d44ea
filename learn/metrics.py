"""Score a parser on examples."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..data.examples import Example, Examples
from ..grammar.errors import SemparseError
from ..grammar.executor import FAILURES, Executor
from ..grammar.logic.printing import show
from ..grammar.logic.terms import Term, unordered
from .parses import Parse
from .reports import Evaluation, Mistake
from .supervision import DenotationTarget, FormTarget, Target, choose_supervision, make_target, read_form

if TYPE_CHECKING:
    from .charts import Charts
    from .parser import Parser

THRESHOLDS = (0.0, 0.5, 0.7, 0.9, 0.95)
BINS = 10


class Judgement(NamedTuple):
    marks: dict[str, bool]
    """Whether the parse is right by each measure that applies, the strictest first; then `coverage`."""
    confidence: float | None
    mistake: Mistake | None


def measure(parser: "Parser", examples: Examples, thorough: bool = True) -> Evaluation:
    """A row with no parse counts as wrong. Only a `thorough` run gives the oracle and confidence figures."""
    if examples.has("utterance2"):
        from .entailment import Entailer

        return Entailer(parser).measure(examples)
    return summarize(list(judge(parser, examples, thorough)), examples)


def judge(parser: "Parser", examples: Examples, thorough: bool = True) -> Iterator[Judgement]:
    choose_supervision(examples, None)
    done = 0
    for charts in parser.charts([row.utterance for row in examples.rows]):
        part = examples.subset(examples.rows[done : done + len(charts.texts)])
        done += len(charts.texts)
        for index, parse in enumerate(charts.parses(1, parser.min_confidence)):
            row, form = part.rows[index], _gold_form(part, charts, index)
            marks, mistake = _marks(parser, row, form, parse), None
            if marks and not next(iter(marks.values())):
                expected = (row.denotation or row.derivation) if form is None else show(form, parser.notation)
                predicted = parse.error or (parse.text() if form is None else parse.logical_form)
                mistake = Mistake(row.line, row.utterance, expected or "", predicted or "")
            confidence = parse.confidence if marks and thorough else None
            if marks and thorough:
                marks["oracle_accuracy"] = mistake is None or _reachable(row, form, charts, index)
            yield Judgement(marks | {"coverage": bool(parse)}, confidence, mistake)


def summarize(judgements: Sequence[Judgement], examples: Examples) -> Evaluation:
    """Each figure is over the rows that it applies to."""
    asked = Counter(name for each in judgements for name in each.marks)
    right = Counter(name for each in judgements for name, mark in each.marks.items() if mark)
    if len(asked) == 1:
        raise SemparseError(
            "there are only denotations to compare with; name an executor with --executor", examples.name
        )
    figures: dict[str, object] = {"examples": len(judgements)}
    figures |= {name: right[name] / count for name, count in asked.items()}
    if rated := [
        (each.confidence, each.mistake is None) for each in judgements if each.confidence is not None
    ]:
        confidences, correct = np.array(rated, float).T
        bins = np.minimum(confidences * BINS, BINS - 1).astype(int)
        figures["calibration_error"] = float(
            np.abs(np.bincount(bins, confidences - correct)).sum() / len(rated)
        )
        figures["by_confidence"] = [
            {
                "min_confidence": least,
                "coverage": len(kept) / len(judgements),
                "precision": float(kept.mean()),
            }
            for least in THRESHOLDS
            if len(kept := correct[confidences >= least])
        ]
    return Evaluation(figures, sorted(each.mistake for each in judgements if each.mistake))


def _gold_form(examples: Examples, charts: "Charts", index: int) -> Term | None:
    row, parser = examples.rows[index], charts.parser
    if row.logical_form is not None:
        return read_form(examples, row, parser.executor)
    if row.derivation is not None and index not in charts.refused:
        return make_target(
            "derivation", examples, parser.grammar, charts.batch, index, parser.executor or Executor()
        ).form
    return None


def _marks(parser: "Parser", row: Example, form: Term | None, parse: Parse) -> dict[str, bool]:
    """Whether the parse is right by each measure that applies, the strictest first."""
    marks = {}
    if form is not None or row.derivation is not None:
        marks["logical_form_accuracy"] = exact = form is not None and parse.term == form
        both = form is not None and parse.term is not None
        marks["unordered_accuracy"] = exact or (both and unordered(parse.term or 0) == unordered(form or 0))
    executor = parser.executor or (None if marks else Executor())
    if executor and (row.denotation is not None or form is not None):
        try:
            cell = row.denotation
            expected = executor.plain(executor.execute(form or 0)) if cell is None else executor.read(cell)
        except FAILURES:
            return marks
        if parser.executor or parse.error or parse.value is not None:
            marks["denotation_accuracy"] = bool(parse) and executor.same(parse.value, expected)
    return marks


def _reachable(row: Example, form: Term | None, charts: "Charts", index: int) -> bool:
    grammar = charts.parser.grammar
    target: Target | None = None
    if form is not None:
        target = FormTarget(grammar, charts.batch, index, form)
    elif row.denotation is not None and row.derivation is None:
        target = DenotationTarget(
            grammar, charts.batch, index, row.denotation, charts.parser.executor or Executor()
        )
    return target is not None and target.is_reachable(charts.chart(index))
