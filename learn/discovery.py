"""What the answers show that a schema does not: measures worked out from two columns, and thresholds.

Both only add constants to the language. Which words stand for them is then learned like any other meaning.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, islice, permutations
from typing import NamedTuple

from ..grammar.domains.tables import queries
from ..grammar.domains.tables.answers import Answer, close
from ..grammar.domains.tables.database import DATE, NUMBER, Runaway, quoted
from ..grammar.domains.tables.executor import LISTED_ROWS, SEARCH_STEPS, QueryExecutor
from ..grammar.domains.tables.language import Filter, Measure
from ..grammar.domains.tables.queries import Things
from ..grammar.syntax.tokens import words

EVIDENCE = 7.0
"""How unlikely by chance, in nats, the answers that support a new constant must be."""


class Question(NamedTuple):
    text: str
    answer: Answer
    named: list[Things]
    has_digits: bool


class _Cut(NamedTuple):
    """An answer that is all of some set above a threshold, which lies from `low` up to `high`."""

    low: float
    high: float
    evidence: float
    question: Question


def discover(executor: QueryExecutor, pairs: Sequence[tuple[str, str]]) -> None:
    """Add to the executor's language, given pairs of a question and its answer as typed."""
    questions = []
    for text, cell in dict.fromkeys(pairs):
        cells = dict.fromkeys(cell for *_, cell in executor.names.mentions(words(text)))
        named = [queries.named(kind, name) for kind, name in cells]
        questions.append(Question(text, executor.read(cell), named, any(map(str.isdigit, text))))
    language = executor.language
    language.measures += list(_derived(executor, questions))
    for measure in language.measures:
        language.filters += _thresholds(executor, measure, questions) if measure.formula != DATE else []


def remarks(executor: QueryExecutor) -> Iterator[str]:
    """What a user should check: the constants that were found, and columns of numbers that count as text."""
    language = executor.language
    found = [f"{m.kind.name}.{m.name}" for m in language.measures if len(m.columns) > 1]
    found += [f"{m.kind.name}.{m.name} {sign} {value}" for m, sign, value in language.filters if sign != "="]
    if found:
        yield f"The answers imply: {', '.join(found)}."
    for kind, phrases in executor.names.cells:
        cells = Answer.of(islice(phrases.values(), LISTED_ROWS))
        if cells.texts and len(cells.numbers) >= 3 * len(cells.texts):
            yield (
                f"The column {kind.title!r} of {kind.table!r} holds {min(cells.texts)!r} among its numbers, "
                "so it is read as text and cannot be compared or summed."
            )


def _rows(executor: QueryExecutor, things: Things, what: str) -> list[tuple[object, ...]]:
    """Some columns of a set, if it is small."""
    try:
        rows = executor.database.run(f"{things.select(what)} LIMIT {LISTED_ROWS + 1}", steps=SEARCH_STEPS)
    except Runaway:
        return []
    return rows if len(rows) <= LISTED_ROWS else []


def _derived(executor: QueryExecutor, questions: Sequence[Question]) -> Iterator[Measure]:
    """Ratios, products, sums and differences that give the answers to questions about one named thing."""
    language = executor.language
    for kind in language.kinds:
        plain = [m for m in language.measures if m.kind == kind and m.formula == NUMBER]
        candidates = [
            Measure(f"{a.name}_{formula}_{b.name}", kind, a.columns + b.columns, a.hops, formula)
            for formula in ("per", "minus", "times", "plus")
            for a, b in (permutations if formula in ("per", "minus") else combinations)(plain[:20], 2)
            if a.hops == b.hops
        ]
        what, support = ", ".join(map(queries.amount, plain + candidates)), defaultdict(set)
        for question in questions if candidates else ():
            subjects = [things for things in question.named if things.kind == kind]
            subjects += [queries.everything(kind)] * (kind in language.wholes)
            for things in subjects if len(question.answer.numbers) == question.answer.size == 1 else ():
                (wanted,) = question.answer.numbers
                for row in _rows(executor, things, what)[:1]:
                    fits = [n for n, v in enumerate(row) if isinstance(v, int | float) and close(v, wanted)]
                    for place in fits if fits and fits[0] >= len(plain) else ():
                        support[place - len(plain)].add(wanted)
        for place, answers in sorted(support.items()):
            digits = sum(len(f"{abs(answer):.6g}".replace(".", "").strip("0")) for answer in answers)
            if digits * math.log(10) - len(answers) * math.log(len(candidates)) > EVIDENCE:
                yield candidates[place]


def _thresholds(executor: QueryExecutor, measure: Measure, questions: Sequence[Question]) -> Iterator[Filter]:
    """Thresholds that several answers agree on, though their questions give no number."""
    for sign, direction in ((">", 1), ("<", -1)):
        cuts = [cut for question in questions for cut in _cuts(executor, measure, direction, question)]
        while cuts:
            agreeing = max(([c for c in cuts if c.low <= cut.low < c.high] for cut in cuts), key=_evidence)
            if _evidence(agreeing) < EVIDENCE:
                break
            low, high = max(cut.low for cut in agreeing), min(cut.high for cut in agreeing)
            yield Filter(measure, sign, direction * roundest(low, high))
            explained = {cut.question.text for cut in agreeing}
            cuts = [cut for cut in cuts if cut.question.text not in explained]


def _evidence(cuts: Sequence[_Cut]) -> float:
    by_answer = {cut.question.answer: cut.evidence for cut in cuts}
    return sum(by_answer.values()) if len({cut.question.text for cut in cuts}) > 1 else 0.0


def _cuts(executor: QueryExecutor, measure: Measure, direction: int, question: Question) -> Iterator[_Cut]:
    kind, wanted = measure.kind, question.answer.texts
    if (
        len(wanted) < 2
        or question.has_digits
        or not any(k == kind for k, _ in executor.names.called(min(wanted)))
    ):
        return
    sets = [
        queries.follow(relation, things)
        for things in question.named
        for relation in executor.language.relations
        if (relation.source, relation.target) == (things.kind, kind)
    ]
    if not any(things.kind == kind for things in question.named):  # Otherwise it may be a comparison.
        sets.append(queries.everything(kind))
    for things in sets:
        rows = _rows(executor, things, f"{quoted(kind.title)}, {queries.amount(measure)}")
        ranked = sorted(
            ((direction * v, str(name)) for name, v in rows if isinstance(v, int | float)), reverse=True
        )
        size = next((n for n, (_, name) in enumerate(ranked) if not Answer.of([name]).texts <= wanted), 0)
        if not size or Answer.of(name for _, name in ranked[:size]).texts != wanted:
            continue
        (low, _), (high, _) = ranked[size], ranked[size - 1]
        if low < high < ranked[0][0]:  # Not merely a tie for first place.
            yield _Cut(low, high, math.log(math.comb(len(ranked), size)), question)


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits from `low` up to, but not including, `high`. A last 5 counts as half."""
    middle = (low + high) / 2
    for power in range(math.ceil(math.log10(max(abs(low), abs(high)))), -16, -1):
        for unit in (10.0**power, 10.0**power / 2):
            nearest = round(middle / unit)
            for multiple in (nearest, nearest - 1):
                if low <= (value := round(multiple * unit, 1 - power)) < high:
                    return int(value) if value.is_integer() else value
    return low
