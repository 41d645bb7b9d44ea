"""Knowing when it does not know: calibrated confidence, and input outside the domain.

Both are for grammars that can skip or copy any word, since those parse nearly anything.
"""

import math
from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

TEMPERATURE = 2.0
"""Scores are divided by this before rivals are weighed, since a model that fits its data is too sure."""
UNLIKELY = 0.01
"""An utterance is outside the domain if so many unknown words would be this unlikely inside it."""
UNKNOWN_RISK = 0.15
"""The chart has no doubts about a word that it skips, though an unknown one may change the meaning."""
WEAK = 0.6
"""A parse has little evidence for it if its score falls short of the usual one by this share."""


class Doubts(NamedTuple):
    risk: Callable[[], float]
    """How many of the reading's choices (parent-child pairs, copied words) the model expects to be wrong.
    It costs a second chart."""
    unknown: int
    """How many of the words that it neither copies nor finds in the lexicon are unknown."""
    spoken: int
    """How many such words there are, known or not."""
    named: bool
    """Whether it uses a lexicon phrase or a number."""
    new: float
    """The share of all words that are unknown."""
    typos: int
    score: float


class Calibration(NamedTuple):
    unknown_rate: float
    """The chance that a word of an utterance in the domain is unknown."""
    usual_score: float = 0.0
    """Nineteen in twenty right parses score more than this. 0 where that is not known."""
    weights: Sequence[float] = (0.3, 1.3, -0.5, -0.5, -1.0)
    """Logistic regression from `inputs` to the chance of being right. The defaults are its prior."""

    @classmethod
    def from_json(cls, stored: Sequence[Any]) -> "Calibration":
        rate, usual, weights = stored
        if (
            len(weights) != len(cls(0).weights)
            or not all(map(math.isfinite, [usual, *weights]))
            or not 0 <= rate <= 1
        ):
            raise ValueError("the calibration is not valid")
        return cls(rate, usual, weights)

    def shortfall(self, score: float, new: float) -> float:
        """How far a score falls below the usual one, from 0 to 2. New words, as in a copy, are not expected to add."""
        expected = self.usual_score * (1 - new)
        return min(max(1 - score / expected, 0), 2) if expected > 0 else 0

    def inputs(self, doubts: Doubts) -> tuple[float, ...]:
        shortfall = self.shortfall(doubts.score, doubts.new)
        return (
            1.0,
            -math.log(doubts.risk() + UNKNOWN_RISK * doubts.unknown + 0.01),
            math.log1p(doubts.unknown + doubts.typos),
            doubts.new,
            shortfall,
        )

    def confidence(self, doubts: Doubts) -> float:
        total = sum(weight * value for weight, value in zip(self.weights, self.inputs(doubts), strict=True))
        return 0.5 + 0.5 * math.tanh(total / 2)

    def fitted(self, doubts: Sequence[Doubts], right: Sequence[bool]) -> "Calibration":
        """Fit to parses of held-out examples, by Newton's method."""
        scores = [each.score for each in compress(doubts, right)]
        fitted = self._replace(usual_score=round(max(float(np.quantile(scores or [0], 0.05)), 0.0), 4))
        prior = weights = np.array(self.weights)
        inputs = np.array(list(map(fitted.inputs, doubts))).reshape(-1, len(prior))
        for _ in range(30):
            chances = 0.5 + 0.5 * np.tanh(inputs @ weights / 2)
            gradient = inputs.T @ (chances - np.array(right, float)) + 2 * (weights - prior)
            curvature = inputs.T * (chances * (1 - chances)) @ inputs + 2 * np.eye(len(prior))
            weights = weights - 0.5 * np.linalg.solve(curvature, gradient)
        return fitted._replace(weights=weights.round(4).tolist())

    def too_many_unknown(self, unknown: int, spoken: int) -> bool:
        """A one-sided binomial test, for a real share of the words."""
        if unknown < 2 or 4 * unknown < spoken:
            return False
        rate = self.unknown_rate
        fewer = sum(math.comb(spoken, n) * rate**n * (1 - rate) ** (spoken - n) for n in range(unknown))
        return 1 - fewer < UNLIKELY

    def outside_domain(self, unknown: Sequence[bool], score: float, doubts: Callable[[], Doubts]) -> bool:
        """`unknown` marks the words. `doubts` is called only where it can matter."""
        count = sum(unknown)
        weak = self.shortfall(score, count / len(unknown)) > WEAK
        if count == 0 or not (weak or self.too_many_unknown(count, count) or 2 * count >= len(unknown)):
            return False
        found = doubts()
        weak = self.shortfall(found.score, found.new) > WEAK
        unfounded = weak or (found.new >= 0.5 and 2 * found.unknown >= found.spoken + found.named)
        if found.new == 1 or (unfounded and self.confidence(found) < (0.8 if weak else 0.5)):
            return True
        return self.too_many_unknown(found.unknown, found.spoken)
