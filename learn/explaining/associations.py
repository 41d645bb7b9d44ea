"""What a model has learned about each word, apart from its context."""

import numpy as np

from ..features import UNKNOWN
from ..kernels import FIRST_ROW, Weights
from ..linear import Linear


def word_scores(linear: Linear) -> Weights:
    """(words of the vocabulary, roles) What a word itself adds to the score when it plays a role."""
    count, roles = len(linear.vocabulary.values["word"]), len(linear.grammar.compiled.roles)
    scores = np.zeros((roles, count), np.float32)
    for template, first in zip(linear.templates, linear.layout[:, FIRST_ROW].tolist(), strict=False):
        if template[:3] == ("word", 0, 0):
            rows = linear.table[first + UNKNOWN + 1 :][:count]
            for role, column in linear.role_parts.tolist():
                scores[role] += rows[:, column]
    return scores.T
