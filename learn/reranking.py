"""Features that need a whole reading (its form, answer or tree) rerank the chart's best few."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from random import Random
from typing import TYPE_CHECKING

from .parses import Parse

if TYPE_CHECKING:
    from .parser import Parser
    from .supervision import Target

CANDIDATES = 10
EPOCHS = 10
LEAD = 0.5
Features = Callable[[Parse], Mapping[str, float] | Iterable[str]]
"""A user's features of a reading: values by name, or just names, which count 1 each."""


class Reranker:
    def __init__(self, name: str, features: Features, weights: Mapping[str, float]) -> None:
        self.name, self.features, self.weights = name, features, dict(weights)

    def vector(self, parse: Parse) -> Mapping[str, float]:
        found = self.features(parse)
        return found if isinstance(found, Mapping) else Counter(found)

    def bonus(self, vector: Mapping[str, float]) -> float:
        return sum(self.weights.get(name, 0.0) * value for name, value in vector.items())

    def bonuses(self, parses: Sequence[Parse]) -> list[float]:
        return [self.bonus(self.vector(parse)) for parse in parses]

    def fit(self, lists: Sequence[Sequence[tuple[Parse, bool]]], seed: int) -> None:
        """The same hinge loss, over lists of readings that are each marked right or wrong."""
        # The chart already fits these examples, so its lead is capped: otherwise nothing would be left to learn.
        rows = [
            [
                (max((parse.score or 0) - (each[0][0].score or 0), -LEAD), self.vector(parse), right)
                for parse, right in each
            ]
            for each in lists
        ]
        rows = [row for row in rows if len({right for *_, right in row}) == 2]
        random, squares = Random(seed), Counter[str]()
        for _ in range(EPOCHS):
            random.shuffle(rows)
            for row in rows:
                scored = [
                    (score + self.bonus(vector) + (not right), vector, right) for score, vector, right in row
                ]
                gold = max((each for each in scored if each[2]), key=lambda each: each[0])
                rival = max(scored, key=lambda each: each[0])
                for name in sorted({*gold[1], *rival[1]}) if rival[0] > gold[0] else ():
                    if gradient := gold[1].get(name, 0) - rival[1].get(name, 0):
                        squares[name] += gradient**2  # type: ignore[assignment]
                        self.weights[name] = self.weights.get(name, 0.0) + gradient / math.sqrt(squares[name])


def candidates(parser: "Parser", targets: Sequence["Target"]) -> Iterator[list[tuple[Parse, bool]]]:
    """Each example's best readings, marked right or wrong."""
    bests = parser.parse_many((target.sentence.text for target in targets), CANDIDATES)
    for target, best in zip(targets, bests, strict=True):
        yield [
            (each, target.accepts(each.term)) for each in [best, *best.alternatives] if each.term is not None
        ]


def reranked(parses: Sequence[Parse], bonuses: Sequence[float]) -> list[Parse]:
    """Rescore in place, keeping the candidates' total probability, so that confidences stay probabilities."""
    before = [parse.score or 0.0 for parse in parses]
    after = [score + bonus for score, bonus in zip(before, bonuses, strict=True)]
    shift = _log_total(before) - _log_total(after)
    for parse, score in zip(parses, after, strict=True):
        parse.score = score + shift
    return sorted(parses, key=lambda parse: -(parse.score or 0.0))


def _log_total(scores: Sequence[float]) -> float:
    top = max(scores)
    return top + math.log(sum(math.exp(score - top) for score in scores))
