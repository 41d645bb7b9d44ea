"""Entailment between sentences: parse them, keep the likely readings, and ask the prover."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..data.examples import Example, Examples
from ..grammar.chart.chart import Chart
from ..grammar.chart.search import Search
from ..grammar.errors import SemparseError
from ..grammar.logic.quantifiers import QUESTIONS
from ..grammar.logic.terms import Term, head_of
from ..grammar.proof.axioms import Axiom
from ..grammar.proof.prover import (
    ERROR,
    NO,
    TIME_LIMIT,
    UNKNOWN,
    YES,
    Problem,
    Situation,
    TimedOut,
    need_solver,
)
from ..grammar.syntax.tables import HIT_TERMINAL
from ..grammar.syntax.wordclasses import KIND
from .charts import Charts
from .parser import Parser
from .reports import Evaluation, Mistake

SEPARATOR = "||"
LIKELY = 0.45
"""A reading is likely if it scores no more than this below the best."""
MAX_READINGS = 12
MAX_PREMISES = 100
SEARCH_EFFORT = 20_000
UNPARSED, TIMED_OUT, REFUSED = "unparsed", "timed_out", "refused"
LABELS = {
    **dict.fromkeys([YES, "entailment", "entails", "true"], YES),
    **dict.fromkeys([NO, "contradiction", "contradicts", "false"], NO),
    **dict.fromkeys([UNKNOWN, "neutral"], UNKNOWN),
}


class Entailment(NamedTuple):
    verdict: str
    """`yes`, `no`, `unknown` or `error`."""
    readings: Sequence[Sequence[Term]] = ()
    """The likely readings of each premise, and then of the hypothesis."""
    situations: Sequence[Situation] = ()
    """Counter-models, if they were asked for."""
    error: str | None = None
    cause: str | None = None
    """The kind of error: `unparsed`, `timed_out` or `refused`."""


class Entailer:
    def __init__(self, parser: Parser, axioms: Iterable[Axiom] = (), seconds: float = TIME_LIMIT) -> None:
        need_solver()
        if not 0 < seconds <= 86_400:
            raise SemparseError("the time limit must be above 0 seconds, and a day at most")
        self.parser, self.seconds = parser, seconds
        self.axioms = set(axioms)
        self.readings = lru_cache(maxsize=1 << 14)(self._readings)

    def _readings(self, text: str) -> list[Term]:
        """A bare noun as the name of a kind, as in `like(cats, milk)`, supports no inference, and is left out."""
        grammar, charts = self.parser.grammar, Charts(self.parser, [text])
        hits = charts.batch.hits
        quantified = hits[~np.isin(hits[:, HIT_TERMINAL], grammar.scanner.classes.get(KIND, []))]
        chart = Chart(grammar.tables, charts.scores, quantified)
        if not chart.parses:
            raise SemparseError(charts.refused.get(0) or grammar.why_no_parse(charts.batch, 0))
        search = Search(chart, grammar.reader, charts.batch.sentences[0], lambda term: term, SEARCH_EFFORT)
        found = [item.term for item in islice(search.items(LIKELY), MAX_READINGS)]
        if not (statements := [term for term in found if head_of(term) not in QUESTIONS]):
            raise SemparseError("no parse as a statement")
        return statements

    def entail(self, premises: Sequence[str], hypothesis: str, explain: bool = False) -> Entailment:
        """Never raises for a bad sentence: the verdict is then `error`. `explain` asks for counter-models."""
        if len(premises) > MAX_PREMISES:
            return Entailment(ERROR, error=f"there are more than {MAX_PREMISES} premises", cause=REFUSED)
        readings = []
        for number, text in enumerate([*premises, hypothesis], 1):
            try:
                readings.append(self.readings(text))
            except SemparseError as error:
                which = f"premise {number}" if number <= len(premises) else "the hypothesis"
                return Entailment(ERROR, readings, error=f"{which}: {error}", cause=UNPARSED)
        try:
            problem = Problem(readings, self.axioms, self.seconds)
            return Entailment(problem.verdict(), readings, problem.situations() if explain else ())
        except SemparseError as error:
            cause = TIMED_OUT if isinstance(error, TimedOut) else REFUSED
            return Entailment(ERROR, readings, error=error.message, cause=cause)

    def entail_row(self, row: Example) -> Entailment:
        return self.entail(split_premises(row.utterance), row.utterance2 or "")

    def measure(self, examples: Examples, results: Iterable[Entailment] | None = None) -> Evaluation:
        """An error is wrong in `label_accuracy`. `precision` is the share of `yes` and `no` verdicts that are right.

        `results` are those of `entail_row`, if it is run elsewhere.
        """
        labels, mistakes = read_labels(examples), []
        counts, seen, right = Counter[str](), Counter[str | None](), Counter[str | None]()
        results = map(self.entail_row, examples.rows) if results is None else results
        for row, label, result in zip(examples.rows, labels, results, strict=True):
            verdict = result.verdict
            counts.update([verdict, result.cause or ""])
            counts["proved"] += verdict == label != UNKNOWN
            counts["excused"] += (verdict, label) == (ERROR, UNKNOWN)
            seen[row.category] += 1
            right[row.category] += verdict == label
            if verdict != label:
                said = f"{verdict}: {result.error}" if result.error else verdict
                cause = (result.cause or "").replace("_", " ").capitalize()
                mistakes.append(
                    Mistake(row.line, f"{row.utterance}  ⊢  {row.utterance2}", label, said, cause)
                )
        total, decided = len(labels), counts[YES] + counts[NO]
        figures: dict[str, object] = {
            "examples": total,
            "label_accuracy": right.total() / total,
            "errors_as_unknown_accuracy": (right.total() + counts["excused"]) / total,
            "coverage": 1 - counts[UNPARSED] / total,
            **({"precision": counts["proved"] / decided} if decided else {}),
            **{name: counts[name] for name in (YES, NO, UNKNOWN, UNPARSED, TIMED_OUT, REFUSED)},
        }
        if examples.has("category"):
            figures["categories"] = [
                {"category": name or "", "examples": count, "label_accuracy": right[name] / count}
                for name, count in seen.items()
            ]
        sizes = {"errors_as_unknown_accuracy": total, "precision": decided}
        return Evaluation(figures, mistakes, sizes=sizes).completed(examples, self.parser.curve())


def split_premises(text: str) -> list[str]:
    return [premise.strip() for premise in text.split(SEPARATOR) if premise.strip()]


def read_labels(examples: Examples) -> list[str]:
    for row in examples.rows:
        if row.utterance2 is None:
            raise examples.error(row, "this row has no hypothesis; put it in a column named utterance2")
        if (row.label or "").lower() not in LABELS:
            choices = "yes, no or unknown (or entailment, contradiction or neutral)"
            raise examples.error(row, f"the label is {row.label or 'missing'}, and must be {choices}")
    return [LABELS[(row.label or "").lower()] for row in examples.rows]
