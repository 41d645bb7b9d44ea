"""A parser at work on one batch of texts."""

import math
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import compress, islice, pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..grammar.chart.chart import Chart, Counts, Scores, parse_all
from ..grammar.chart.derivations import Steps
from ..grammar.chart.kernels import STEP_RULE
from ..grammar.chart.search import Search
from ..grammar.errors import SemparseError
from ..grammar.executor import FAILURES
from ..grammar.logic.printing import show
from ..grammar.logic.terms import Term, Text
from ..grammar.syntax.tables import Floats, Ints
from .confidence import TEMPERATURE, Doubts
from .features import IN_NAME, OWN_WORD, UNKNOWN
from .parses import Parse
from .reranking import CANDIDATES, reranked

if TYPE_CHECKING:
    from .parser import Parser


class Charts:
    def __init__(self, parser: "Parser", texts: Sequence[str]) -> None:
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
        sparse = parser.linear.token_scores(self.attributes, self.batch.token_offsets)
        self.opinion = parser.scorer.opinion(self.batch) if parser.scorer else None
        self.scores = parser.rule_scores.with_tokens(sparse + self.opinion.tokens if self.opinion else sparse)

    def span(self, index: int) -> slice:
        return slice(*self.batch.token_offsets[index : index + 2])

    def chart(self, index: int) -> Chart:
        scores = self.scores.with_tokens(self.scores.tokens[self.span(index)])
        return Chart(self.parser.grammar.tables, scores, self.batch.hits_of(index))

    @cached_property
    def totals(self) -> Floats:
        return parse_all(self.parser.grammar.tables, self.scores, self.batch, summing=True)[0]

    @cached_property
    def best(self) -> tuple[Floats, Ints, Ints]:
        return parse_all(self.parser.grammar.tables, self.scores, self.batch)

    def route(self, index: int) -> Ints:
        """The steps of a sentence's best derivation."""
        _, steps, offsets = self.best
        return steps[offsets[index] : offsets[index + 1]]

    def probability(self, index: int, score: float) -> float:
        return math.exp(min(score - self.totals[index], 0.0))

    @cached_property
    def unknown(self) -> NDArray[np.bool_]:
        unknown: NDArray[np.bool_] = np.logical_and(
            self.attributes[:, OWN_WORD] == UNKNOWN, self.attributes[:, IN_NAME] < 0
        )
        return unknown

    @cached_property
    def tempered(self) -> Scores:
        return Scores(self.scores.weights / TEMPERATURE, self.scores.tokens / TEMPERATURE)

    def doubts(self, index: int, steps: Ints, score: float) -> Doubts:
        tables, choices, span = self.parser.grammar.tables, self.parser.choices, self.span(index)
        scores = self.scores.with_tokens(self.scores.tokens[span])
        counts = Counts.like(scores)
        counts.add(tables, steps, 1.0)
        unknown, spoken = self.unknown[span], counts.tokens @ choices.meant == 0
        # A new word in a copy is no evidence against the reading, however much it cost.
        costs = np.minimum((counts.tokens * scores.tokens).sum(1), 0)
        evidence = score - float(costs[unknown & ~spoken].sum())

        @cache
        def risk() -> float:
            tempered = self.tempered.with_tokens(self.tempered.tokens[span])
            if (chart := Chart(tables, tempered, self.batch.hits_of(index), summing=True)).parses:
                chart.expect(counts, -1.0, 1e-3)
            return (
                float(np.abs(choices.pairs(counts)).sum() + (np.abs(counts.tokens) @ choices.meant).sum()) / 2
            )

        speller, tokens = self.parser.grammar.scanner.speller, self.batch.sentences[index].tokens
        return Doubts(
            risk=risk,
            unknown=int(unknown[spoken].sum()),
            spoken=int(spoken.sum()),
            named=int(steps[:, STEP_RULE].min()) < -1,
            new=float(unknown.mean()),
            typos=sum(speller.correct(token) != token for token in tokens) if speller else 0,
            score=evidence,
        )

    def parses(self, k: int, min_confidence: float | None) -> list[Parse]:
        parser, found = self.parser, []
        reader = parser.grammar.reader
        scores, steps, offsets = self.best
        quick = k == 1 and not parser.reranks
        screening = min_confidence or (min_confidence is None and parser.calibration is not None)
        for index, its_steps in enumerate(reader.acting(steps, offsets)):
            try:
                if not its_steps:
                    raise SemparseError(
                        self.refused.get(index) or parser.grammar.why_no_parse(self.batch, index)
                    )
                term = reader.term(its_steps, self.batch.sentences[index])
                parse = self.reading(index, its_steps, term, scores.item(index))
                if not quick or parse.error:
                    parse = self.ranked(index, k) or parse
                if screening and parse:
                    self.screen(index, parse, min_confidence)
            except SemparseError as error:
                parse = self.failure(index, str(error))
            found.append(parse)
        return found

    def screen(self, index: int, parse: Parse, min_confidence: float | None) -> None:
        """Raise the reason to decline a parse, if there is one."""
        calibration, unknown = self.parser.calibration, self.unknown[self.span(index)]
        familiar = self.opinion and self.opinion.familiar[index]
        if (
            calibration
            and not familiar
            and calibration.outside_domain(unknown.tolist(), parse.score or 0, parse.doubts)
        ):
            strange = dict.fromkeys(compress(self.batch.sentences[index].tokens, unknown))
            listed = ", ".join(map(repr, list(strange)[:5]))
            raise SemparseError(f"no parse: this looks outside the model's domain; it does not know {listed}")
        if min_confidence and (confidence := parse.confidence or 0) < min_confidence:
            raise SemparseError(
                f"no parse: the best reading has confidence {confidence:.2f}, below {min_confidence:g}"
            )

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

    def readings(self, index: int, k: int) -> Iterator[Parse]:
        """Distinct forms that can be executed, best first."""
        chart, reader, executor = self.chart(index), self.parser.grammar.reader, self.parser.executor
        runs = executor.key() if executor else lambda term: term
        effort = 200_000 + 2000 * k
        search = Search(
            chart, reader, self.batch.sentences[index], lambda t: None if runs(t) is None else t, effort
        )
        for item in search.items():
            steps = search.steps(item)
            if parse := self.reading(index, reader.acting(steps)[0], item.term, chart.value - item.regret):
                parse.route = steps
                yield parse

    def ranked(self, index: int, k: int) -> Parse | None:
        wanted = max(k, CANDIDATES) if self.parser.reranks else k
        parses = list(islice(self.readings(index, wanted), wanted))
        for judge in (self.parser.scorer, self.parser.reranker) if self.parser.reranks and parses else ():
            parses = reranked(parses, judge.bonuses(parses)) if judge else parses
        if parses:
            parses[0].alternatives = parses[1:k]
            for before, other in pairwise(parses[:k]):
                other.outranked_by = before
        return parses[0] if parses else None
