"""Score a parser on examples."""

from collections import Counter
from typing import TYPE_CHECKING

from ..data.examples import Example, Examples
from ..grammar.errors import SemparseError
from ..grammar.executor import FAILURES, Executor
from ..grammar.logic.printing import show
from ..grammar.logic.terms import Term, unordered
from .parses import Parse
from .reports import Evaluation, Mistake
from .supervision import DenotationTarget, FormTarget, Target, choose_supervision, make_target, read_form

if TYPE_CHECKING:
    from .parser import Charts, Parser


def measure(parser: "Parser", examples: Examples, oracle: bool = True) -> Evaluation:
    """A row with no parse counts as wrong. Each figure is over the rows that have its column."""
    if examples.has("utterance2"):
        from .entailment import Entailer

        return Entailer(parser).measure(examples)
    choose_supervision(examples, None)
    right, asked, mistakes, done = Counter[str](), Counter[str](), [], 0
    for charts in parser.charts([row.utterance for row in examples.rows]):
        part = examples.subset(examples.rows[done : done + len(charts.texts)])
        done += len(charts.texts)
        for index, (row, parse) in enumerate(
            zip(part.rows, charts.parses(1, parser.min_confidence), strict=True)
        ):
            form = _gold_form(part, charts, index)
            marks = _marks(parser, row, form, parse)
            if marks and oracle:
                marks["oracle_accuracy"] = next(iter(marks.values())) or _reachable(row, form, charts, index)
            if marks and not next(iter(marks.values())):
                expected = (
                    (row.denotation or row.derivation or "") if form is None else show(form, parser.notation)
                )
                predicted = parse.error or (parse.text() if form is None else parse.logical_form)
                mistakes.append(Mistake(row.line, row.utterance, expected, predicted or ""))
            marks["coverage"] = bool(parse)
            right.update(name for name, mark in marks.items() if mark)
            asked.update(marks.keys())
    if len(asked) == 1:
        raise SemparseError(
            "there are only denotations to compare with; name an executor with --executor", examples.name
        )
    return Evaluation(
        {"examples": done} | {name: right[name] / count for name, count in asked.items()}, mistakes
    )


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
    grammar, target = charts.parser.grammar, None
    if form is not None:
        target: Target | None = FormTarget(grammar, charts.batch, index, form)
    elif row.denotation is not None and row.derivation is None:
        target = DenotationTarget(
            grammar, charts.batch, index, row.denotation, charts.parser.executor or Executor()
        )
    return target is not None and target.is_reachable(charts.chart(index))
