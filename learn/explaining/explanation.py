"""Why a parser read an utterance as it did, and not otherwise."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import NamedTuple

from ...grammar.chart.pieces import largest_pieces, wildcards
from ...grammar.errors import SemparseError
from ...grammar.executor import Executor
from ...grammar.logic.reading import read_term
from ...grammar.logic.terms import Term
from ...grammar.syntax.tokens import normal
from ..charts import Charts
from ..parser import Parser
from ..parses import Parse
from ..reranking import CANDIDATES
from ..supervision import DenotationTarget, FormTarget, Target
from .reasons import Accountant, Feature, Part, Reason, differences

MOST_LOOKED_UP = 10
"""How many unknown words get near spellings: each is compared with the whole lexicon."""


class Step(NamedTuple):
    """A node of a derivation. The reasons of all nodes add up to the reading's score."""

    name: str
    meaning: str
    words: str
    reasons: Sequence[Reason] = ()
    children: Sequence["Step"] = ()

    def as_dict(self) -> dict[str, object]:
        reasons = [reason.as_dict() for reason in self.reasons]
        return self._asdict() | {"reasons": reasons, "children": [child.as_dict() for child in self.children]}


class Reading(NamedTuple):
    logical_form: str
    score: float
    derivation: Step

    def as_dict(self) -> dict[str, object]:
        return self._asdict() | {"derivation": self.derivation.as_dict()}


class Rival(NamedTuple):
    """Another reading. `margin` is the sum of `only_best` less the sum of `only_rival`."""

    reading: Reading
    margin: float
    only_best: Sequence[Reason]
    only_rival: Sequence[Reason]

    def by_token(self) -> list[tuple[int | None, float]]:
        """Each word's share of the margin, the largest first. None stands for the rules."""
        shares: dict[int | None, float] = {}
        for sign, reasons in ((1, self.only_best), (-1, self.only_rival)):
            for reason in reasons:
                shares[reason.token] = shares.get(reason.token, 0.0) + sign * reason.score
        return sorted(shares.items(), key=lambda each: -each[1])

    def as_dict(self) -> dict[str, object]:
        return self.reading.as_dict() | {
            "margin": self.margin,
            "only_best": [reason.as_dict() for reason in self.only_best],
            "only_rival": [reason.as_dict() for reason in self.only_rival],
        }


class Word(NamedTuple):
    """A word that the parser does not know."""

    word: str
    near: Sequence[str]
    read_as: str | None = None
    """The word that it was taken for, as a typo."""


@dataclass(frozen=True)
class Explanation:
    utterance: str
    tokens: Sequence[str]
    error: str | None
    """Why `parse` gives nothing. A reading that it declines is still explained."""
    unknown: Sequence[Word] = ()
    best: Reading | None = None
    confidence: float | None = None
    answer: str | None = None
    pieces: Sequence[Step] = ()
    """With no reading, the longest phrases that do parse."""
    expected: str | None = None
    """How the expected meaning fared: `chosen`, `lost` or `unreachable`."""
    obstacle: str | None = None
    """Why it is unreachable."""
    rival: Rival | None = None
    """The expected reading if it lost, and otherwise the next best."""

    def as_dict(self) -> dict[str, object]:
        return vars(self) | {
            "unknown": [word._asdict() for word in self.unknown],
            "best": self.best and self.best.as_dict(),
            "pieces": [piece.as_dict() for piece in self.pieces],
            "rival": self.rival and self.rival.as_dict(),
        }


def explain(
    parser: Parser, utterance: str, expected: str | None = None, answer: str | None = None
) -> Explanation:
    """`expected` is the logical form that the utterance should have had, or `answer` its denotation."""
    if not isinstance(parser, Parser):
        raise SemparseError("this model is an encoder, and only a parser has derivations to explain")
    charts = next(parser.charts([utterance]))
    target = target_for(charts, expected, answer)
    parse, error = even_if_declined(charts, CANDIDATES)
    sentence = charts.batch.sentences[0]
    tokens = [sentence.typed(at, at + 1) for at in range(len(sentence.tokens))]
    found = Explanation(utterance, tokens, error, unknown_words(charts, bool(parse)))
    explainer, derived = _Explainer(charts), target and target.best(charts.scores)
    if target and not derived:
        found = replace(found, expected="unreachable", obstacle=target.why_not_derived())
    if not parse:
        return replace(found, pieces=explainer.pieces())
    best = explainer.of_parse(parse)
    others = list(parse.alternatives)
    rival = explainer.of_parse(others[0]) if others else None
    if target and target.accepts(best.term):
        found = replace(found, expected="chosen", obstacle=None)
    elif target and derived:
        ranked = next((each for each in others if each.term is not None and target.accepts(each.term)), None)
        rival = explainer.of_parse(ranked) if ranked else explainer.accountant.tree(*derived)
        found = replace(found, expected="lost")
    reading = explainer.reading(best)
    found = replace(found, best=reading, confidence=parse.confidence, answer=parse.answer() or None)
    if rival is None:
        return found
    other = explainer.reading(rival)
    return replace(found, rival=Rival(other, reading.score - other.score, *differences(best, rival)))


def even_if_declined(charts: Charts, k: int) -> tuple[Parse, str | None]:
    """The best reading of the first sentence, and why the parser does not give it, if it does not."""
    parse = charts.parses(k, charts.parser.min_confidence)[0]
    return parse or charts.parses(k, 0)[0], parse.error


def target_for(charts: Charts, form: str | None, answer: str | None) -> Target | None:
    """What a user says that the one sentence in some charts means."""
    grammar, executor = charts.parser.grammar, charts.parser.executor
    if charts.refused:
        raise SemparseError(charts.refused[0])
    if form is not None and answer is not None:
        raise SemparseError("give either a logical form or an answer, and not both")
    if answer is not None:
        if executor is None:
            raise SemparseError("this parser has no executor to work out answers; give a logical form")
        return DenotationTarget(grammar, charts.batch, 0, answer, executor)
    if form is None:
        return None
    try:
        term = (executor or Executor()).normalize(read_term(form))
    except SemparseError as error:
        raise SemparseError(f"the logical form is malformed: {error.message}") from None
    return FormTarget(grammar, charts.batch, 0, grammar.in_written_order(term))


def unknown_words(charts: Charts, parsed: bool) -> list[Word]:
    """The words of the first sentence that only a wildcard matches, if that, and that training never saw."""
    scanner, known = charts.parser.grammar.scanner, charts.parser.linear.vocabulary.values["word"]
    # An untrained grammar that has parsed the sentence meant its wildcards for such words.
    wild = wildcards(scanner) if known or not parsed else set()
    hits = charts.batch.hits_of(0).tolist()
    matched = {at for start, end, terminal, _ in hits if terminal not in wild for at in range(start, end)}
    covered = {at for start, end, *_ in hits for at in range(start, end)}
    found: dict[str, Word] = {}
    candidates: list[str] = []
    for at, token in enumerate(charts.batch.sentences[0].tokens):
        if scanner.speller and (meant := scanner.speller.correct(token)) != token:
            found[token] = Word(token, [meant], meant)
        elif token not in found and at not in matched and (at not in covered or charts.unknown[at]):
            candidates = candidates or sorted({*known, *" ".join(scanner.phrases).split()})
            wanted = len(found) < MOST_LOOKED_UP and token.isalpha()
            near = get_close_matches(normal(token), candidates, 4, 0.72) if wanted else []
            found[token] = Word(token, [word for word in near if word != normal(token)][:3])
    return list(found.values())


class _Explainer:
    def __init__(self, charts: Charts) -> None:
        self.charts, self.parser, self.sentence = charts, charts.parser, charts.batch.sentences[0]
        self.accountant = Accountant(charts)

    def of_parse(self, parse: Parse) -> Part:
        root = self.accountant.tree(self.parser.grammar.tables, parse.steps())
        if not self.parser.reranks:
            return root
        rest, features = (parse.score or 0) - root.score(), []
        if reranker := self.parser.reranker:
            scores = {name: reranker.bonus({name: value}) for name, value in reranker.vector(parse).items()}
            features = [Feature(name, name, score) for name, score in scores.items() if score]
        features.append(Feature("reranker", "the reranker", rest - sum(each.score for each in features)))
        return root._replace(
            reasons=[*root.reasons, Reason("the reading is reranked as a whole", tuple(features))]
        )

    def reading(self, root: Part) -> Reading:
        step = self.step(root)
        return Reading(step.meaning, root.score(), step)

    def step(self, part: Part) -> Step:
        words, children = self.sentence.typed(part.start, part.end), list(map(self.step, part.children))
        return Step(part.name, self.shown(part.term), words, part.reasons, children)

    def shown(self, term: Term) -> str:
        return Parse(self.charts, 0, "", term=term).logical_form or ""

    def pieces(self) -> list[Step]:
        found = largest_pieces(
            self.parser.grammar.reader, self.charts.scores, self.sentence, self.charts.batch.hits_of(0)
        )
        return [
            Step(name, self.shown(term), self.sentence.typed(start, end)) for name, term, start, end in found
        ]
