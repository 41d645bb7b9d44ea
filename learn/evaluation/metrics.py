"""Score a parser on examples."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...data.examples import Example, Examples
from ...grammar.errors import SemparseError
from ...grammar.executor import FAILURES, Executor
from ...grammar.logic.printing import show
from ...grammar.logic.terms import Term, unordered
from ..parses import Parse
from ..reports import Evaluation, Mistake
from ..supervision import DenotationTarget, FormTarget, choose_supervision, make_target, read_form
from . import causes

if TYPE_CHECKING:
    from ..charts import Charts
    from ..parser import Parser

THRESHOLDS = (0.0, 0.5, 0.7, 0.9, 0.95)
BINS = 10
Marks = dict[str, bool]
"""Whether a prediction is right by each measure that applies, the strictest first."""


class Judgement(NamedTuple):
    line: int
    marks: Marks
    """With `coverage` last."""
    confidence: float | None
    mistake: Mistake | None


def measure(parser: "Parser", examples: Examples, thorough: bool = True) -> Evaluation:
    """A row with no parse counts as wrong. Only a `thorough` run gives the oracle and confidence figures."""
    if examples.has("utterance2"):
        from ..entailment import Entailer

        return Entailer(parser).measure(examples)
    choose_supervision(examples, None)
    return summarize(judge(parser, examples, thorough), examples)


def judge(parser: "Parser", examples: Examples, thorough: bool = True) -> Iterator[Judgement]:
    done = 0
    for charts in parser.charts([row.utterance for row in examples.rows]):
        part = examples.subset(examples.rows[done : done + len(charts.texts)])
        done += len(charts.texts)
        for index, parse in enumerate(charts.parses(1, parser.min_confidence)):
            row, form = part.rows[index], _gold_form(part, charts, index)
            marks, mistake = _marks(parser, row, form, parse), None
            if marks and not next(iter(marks.values())):
                right = _right_form(row, form, charts, index) if thorough else form
                mistake = _mistake(parser, row, form, right, parse, marks)
                marks |= {"oracle_accuracy": right is not None} if thorough else {}
            elif marks and thorough:
                marks["oracle_accuracy"] = True
            confidence = parse.confidence if marks and thorough else None
            marks["coverage"] = bool(parse)
            yield Judgement(row.line, marks, confidence, mistake)


def summarize(judgements: Iterable[Judgement], examples: Examples) -> Evaluation:
    """Each figure is over the rows that it applies to."""
    patterns, unscored = Counter[tuple[tuple[str, bool], ...]](), set()
    confidences, mistakes = {}, []
    for line, marks, confidence, mistake in judgements:
        patterns[tuple(marks.items())] += 1
        if len(marks) == 1:
            unscored.add(line)
        if confidence is not None:
            confidences[line] = confidence
        if mistake:
            mistakes.append(mistake)
    asked, right = Counter[str](), Counter[str]()
    for pattern, count in patterns.items():
        for name, mark in pattern:
            asked[name] += count
            right[name] += count * mark
    if len(asked) == 1:
        raise SemparseError(
            "there are only denotations to compare with; name an executor with --executor", examples.name
        )
    figures: dict[str, object] = {"examples": patterns.total()}
    figures |= {name: right[name] / count for name, count in asked.items()}
    if confidences:
        figures |= _confidence_figures(confidences, mistakes, patterns.total())
    rows = [row for row in examples.rows if row.line not in unscored]
    return Evaluation(figures, sorted(mistakes), confidences, rows, asked)


def _confidence_figures(by_line: dict[int, float], mistakes: list[Mistake], total: int) -> dict[str, object]:
    confidences = np.array(list(by_line.values()))
    correct = np.isin(list(by_line), [mistake.line for mistake in mistakes], invert=True).astype(float)
    bins = np.minimum(confidences * BINS, BINS - 1).astype(int)
    error = np.abs(np.bincount(bins, confidences - correct)).sum() / len(by_line)
    return {
        "calibration_error": round(float(error), 6),  # Further digits vary with how the rows were batched.
        "by_confidence": [
            {"min_confidence": least, "coverage": len(kept) / total, "precision": float(kept.mean())}
            for least in THRESHOLDS
            if len(kept := correct[confidences >= least])
        ],
    }


def form_marks(expected: Term | None, predicted: Term | None) -> Marks:
    if expected is None or predicted is None:
        return {"logical_form_accuracy": False, "unordered_accuracy": False}
    exact = predicted == expected
    return {
        "logical_form_accuracy": exact,
        "unordered_accuracy": exact or unordered(predicted) == unordered(expected),
    }


def expected_denotation(executor: Executor, row: Example, form: Term | None) -> Any:
    """The row's denotation, or else that of its gold form. Raises one of `FAILURES` if there is neither."""
    if row.denotation is not None:
        return executor.read(row.denotation)
    if form is None:
        raise LookupError("the row has no denotation")
    return executor.plain(executor.execute(form))


def _gold_form(examples: Examples, charts: "Charts", index: int) -> Term | None:
    row, parser = examples.rows[index], charts.parser
    if row.logical_form is not None:
        return read_form(examples, row, parser.executor)
    if row.derivation is not None and index not in charts.refused:
        return make_target(
            "derivation", examples, parser.grammar, charts.batch, index, parser.executor or Executor()
        ).form
    return None


def _marks(parser: "Parser", row: Example, form: Term | None, parse: Parse) -> Marks:
    marks = {} if form is None and row.derivation is None else form_marks(form, parse.term)
    if executor := parser.executor or (None if marks else Executor()):
        try:
            expected = expected_denotation(executor, row, form)
        except FAILURES:
            return marks
        if parser.executor or parse.error or parse.value is not None:
            marks["denotation_accuracy"] = bool(parse) and executor.same(parse.value, expected)
    return marks


def _right_form(row: Example, form: Term | None, charts: "Charts", index: int) -> Term | None:
    """A right form that the grammar can give for these words, if one is found."""
    grammar, chart = charts.parser.grammar, charts.chart(index)
    if form is not None:
        return form if FormTarget(grammar, charts.batch, index, form).is_reachable(chart) else None
    if row.denotation is None or row.derivation is not None:
        return None
    executor = charts.parser.executor or Executor()
    target = DenotationTarget(grammar, charts.batch, index, row.denotation, executor)
    if target.growing:
        return target.forms[0] if target.is_reachable(chart) else None
    item = target.first_right(target.search(chart, pruning=True))
    return None if item is None else item.term


def _mistake(
    parser: "Parser", row: Example, gold: Term | None, right: Term | None, parse: Parse, marks: Marks
) -> Mistake:
    by_form = "logical_form_accuracy" in marks
    if parse.term is None:
        cause = causes.why_unparsed(parse.error or "")
    elif not by_form:
        cause = causes.NOT_FOUND if right is None else causes.WRONG_ANSWER
    elif right is None and not marks["unordered_accuracy"]:
        cause = causes.UNREACHABLE
    else:
        cause = causes.difference(gold or 0, parse.term, marks.get("denotation_accuracy", False))
    expected_form, predicted_form = (
        None if term is None else show(term, parser.notation)
        for term in (right if gold is None else gold, parse.term)
    )
    expected = (row.denotation or row.derivation) if gold is None else expected_form
    predicted = parse.error or (parse.text() if gold is None else parse.logical_form)
    return Mistake(
        row.line, row.utterance, expected or "", predicted or "", cause, expected_form, predicted_form
    )
