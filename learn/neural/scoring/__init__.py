"""Neural scores for a parser's derivations."""

from ...linear import Linear
from ...modelfile import Stored
from ...scorer import Scorer
from ..restoring import finite_weights
from . import tokens, trees
from .training import OPTIONS, Scoring

__all__ = ["OPTIONS", "Scoring", "restore_scorer"]


def restore_scorer(stored: Stored, linear: Linear) -> Scorer:
    weights = finite_weights(stored.arrays)
    if stored.kind == trees.KIND:
        return trees.TreeScorer.restore(stored, weights)
    return tokens.TokenScorer.restore(stored, weights, linear)
