"""Knowing when it does not know: calibrated confidence, and input outside the domain.

Both are for grammars that can skip or copy any word, since those parse nearly anything.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

TEMPERATURE = 2.0
"""Scores are divided by this before rivals are weighed, since a model that fits its data is too sure."""
UNLIKELY = 0.01
"""An utterance is outside the domain if so many unknown words would be this unlikely inside it."""


class Doubts(NamedTuple):
    risk: float
    """How many of the reading's choices (parent-child pairs, copied words) the model expects to be wrong."""
    unknown: int
    """How many of the words that it neither copies nor finds in the lexicon are unknown."""
    spoken: int
    """How many such words there are, known or not."""
    new: float
    """The share of all words that are unknown."""

    def inputs(self) -> tuple[float, ...]:
        return 1.0, -math.log(self.risk + 0.01), math.log1p(self.unknown), self.new


class Calibration(NamedTuple):
    unknown_rate: float
    """The chance that a word of an utterance in the domain is unknown."""
    weights: Sequence[float] = (0.3, 1.3, -0.5, -0.5)
    """Logistic regression from `Doubts.inputs` to the chance of being right. The defaults are its prior."""

    @classmethod
    def from_json(cls, stored: Sequence[Any]) -> "Calibration":
        rate, (bias, risk, unknown, new) = stored
        return cls(min(max(float(rate), 0.0), 1.0), list(map(float, (bias, risk, unknown, new))))

    def confidence(self, doubts: Doubts) -> float:
        total = sum(weight * value for weight, value in zip(self.weights, doubts.inputs(), strict=True))
        return 0.5 + 0.5 * math.tanh(total / 2)

    def fitted(self, doubts: Sequence[Doubts], right: Sequence[bool]) -> "Calibration":
        """Fit to parses of held-out examples, by Newton's method."""
        prior = weights = np.array(self.weights)
        inputs = np.array([each.inputs() for each in doubts]).reshape(-1, len(prior))
        for _ in range(30):
            chances = 0.5 + 0.5 * np.tanh(inputs @ weights / 2)
            gradient = inputs.T @ (chances - np.array(right, float)) + 2 * (weights - prior)
            curvature = inputs.T * (chances * (1 - chances)) @ inputs + 2 * np.eye(len(prior))
            weights = weights - 0.5 * np.linalg.solve(curvature, gradient)
        return self._replace(weights=weights.round(4).tolist())

    def too_many_unknown(self, unknown: int, spoken: int) -> bool:
        """A one-sided binomial test, for a real share of the words."""
        if unknown < 2 or 4 * unknown < spoken:
            return False
        rate = self.unknown_rate
        fewer = sum(math.comb(spoken, n) * rate**n * (1 - rate) ** (spoken - n) for n in range(unknown))
        return 1 - fewer < UNLIKELY

    def outside_domain(self, doubts: Doubts) -> bool:
        unfounded = doubts.new >= 0.5 and 2 * doubts.unknown >= doubts.spoken and self.confidence(doubts) < 0.5
        return doubts.new == 1 or unfounded or self.too_many_unknown(doubts.unknown, doubts.spoken)
