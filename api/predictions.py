"""Score another system's output by the same measures as a model's."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from .data.examples import Data, Example, Examples, read_examples
from .grammar.errors import SemparseError
from .grammar.executor import FAILURES, Executor
from .grammar.logic.reading import read_term
from .grammar.logic.terms import Term
from .learn.entailment import LABELS
from .learn.evaluation import causes
from .learn.evaluation.metrics import Judgement, Marks, expected_denotation, form_marks, summarize
from .learn.evaluation.predictions import TARGETS, Predicted, Source, read_predictions
from .learn.evaluation.statistics import correlations
from .learn.reports import Evaluation, Mistake
from .learn.supervision import read_form
from .loading import named_executor

_PLAIN = Executor()


def evaluate_predictions(data: Data, predictions: Source, *, executor: object = None) -> Evaluation:
    """Score what was predicted for each example in `data`. An `executor` gives predicted forms their denotations."""
    examples, (runner, _) = read_examples(data, usual="logical_form"), named_executor(executor)
    if runner:
        runner.refresh()
    pairs = list(zip(examples.rows, read_predictions(predictions, examples, runner is not None), strict=True))
    given = {column for _, each in pairs for column in each.cells if column in TARGETS}
    scorer = _Scorer(examples, given or {next(filter(examples.has, TARGETS))}, runner)
    judgements = [scorer.judge(*pair) for pair in pairs]
    scored = [(row, each) for row, each in pairs if row.score is not None and "score" in scorer.given]
    if any(len(judgement.marks) > 1 for judgement in judgements):
        evaluation = summarize(judgements, examples)
    elif scored:
        evaluation = Evaluation({"examples": len(pairs)})
    else:
        runnable = "logical_form" in given and examples.has("denotation")
        remedy = "name an executor with --executor" if runnable else "add that column"
        raise SemparseError(
            f"the predictions give {' and '.join(sorted(given))}, which the examples lack; {remedy}",
            examples.name,
        )
    if scored:
        evaluation = replace(evaluation, figures={**evaluation, **_correlations(examples, scored)})
    return evaluation.completed(examples, [])


class _Scorer(NamedTuple):
    examples: Examples
    given: set[str]
    """The targets that the system predicts. A row without one of them is wrong by that measure."""
    executor: Executor | None

    def judge(self, row: Example, predicted: Predicted) -> Judgement:
        cells, marks = predicted.cells, Marks()
        gold = None if row.logical_form is None else read_form(self.examples, row, self.executor)
        form = self.read(cells.get("logical_form"))
        if gold is not None and "logical_form" in self.given:
            marks |= form_marks(gold, form)
        # A form such as 3 is its own denotation, and `parse` then prints it only once.
        marks |= self.denotation_marks(row, gold, form, cells.get("denotation", cells.get("logical_form")))
        if row.label is not None and "label" in self.given:
            marks["label_accuracy"] = _label(row, cells.get("label", "")) == _label(row, row.label)
        wrong = marks and not next(iter(marks.values()))
        mistake = _mistake(row, cells, gold, form, marks) if wrong else None
        answered = form is not None or not cells.keys().isdisjoint(["denotation", "label"])
        rated = marks and answered and "confidence" in cells
        confidence = _number(cells["confidence"], "confidence", predicted.error) if rated else None
        if confidence is not None and not 0 <= confidence <= 1:
            raise predicted.error("a confidence must be from 0 to 1; rescale it, or remove the column")
        return Judgement(row.line, marks | {"coverage": answered}, confidence, mistake)

    def read(self, text: str | None) -> Term | None:
        try:
            return None if text is None else (self.executor or _PLAIN).normalize(read_term(text))
        except SemparseError:
            return None

    def denotation_marks(
        self, row: Example, gold: Term | None, form: Term | None, answer: str | None
    ) -> Marks:
        """With an executor, a predicted form is run. Otherwise the predicted denotation is taken as it stands."""
        runner = self.executor if "logical_form" in self.given else None
        if not runner and "denotation" not in self.given:
            return {}
        executor = runner or (self.executor if row.denotation is None else _PLAIN)
        try:
            if executor is None:
                return {}
            expected = expected_denotation(executor, row, gold)
        except FAILURES:
            return {}
        try:
            if runner:
                right = form is not None and runner.same(runner.execute(form), expected)
            else:
                right = answer is not None and _PLAIN.same(_PLAIN.read(answer), expected)
        except (*FAILURES, SemparseError):
            right = False
        return {"denotation_accuracy": right}


def _label(row: Example, label: str) -> str:
    """Entailment has several names for each verdict."""
    return label if row.utterance2 is None else LABELS.get(label.lower(), label)


def _mistake(
    row: Example, cells: dict[str, str], gold: Term | None, form: Term | None, marks: Marks
) -> Mistake:
    column = next(iter(marks)).removesuffix("_accuracy")
    shown = ["label"] if column == "label" else ["logical_form", "denotation"][: 1 + (column == "denotation")]
    predicted = " = ".join(cells[name] for name in shown if name in cells)
    if not predicted:
        cause = causes.ABSENT
    elif column == "label":
        cause = ""
    elif form is None and "logical_form" in cells:
        cause = causes.MALFORMED
    elif gold is None or form is None:
        cause = causes.WRONG_ANSWER
    else:
        cause = causes.difference(gold, form, marks.get("denotation_accuracy", False))
    utterance = " ||| ".join(filter(None, [row.utterance, row.utterance2]))
    expected = getattr(row, column) or row.logical_form or ""
    return Mistake(
        row.line, utterance, expected, predicted, cause, row.logical_form, cells.get("logical_form")
    )


def _correlations(examples: Examples, scored: list[tuple[Example, Predicted]]) -> dict[str, float]:
    want = [_number(row.score or "", "score", partial(examples.error, row)) for row, _ in scored]
    have = [_number(each.cells.get("score", ""), "score", each.error) for _, each in scored]
    return correlations(np.array(have), np.array(want))


def _number(cell: str, name: str, error: Callable[[str], SemparseError]) -> float:
    with suppress(ValueError):
        if math.isfinite(number := float(cell)):
            return number
    raise error(f"the {name} is {cell or 'missing'}; give a number")
