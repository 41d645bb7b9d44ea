"""Neural scores for a parser's derivations."""

import torch

from ...linear import Linear
from ...modelfile import Stored
from ...scorer import Scorer
from . import tokens, trees
from .training import OPTIONS, Scoring

__all__ = ["OPTIONS", "Scoring", "restore_scorer"]


def restore_scorer(stored: Stored, linear: Linear) -> Scorer:
    weights = {name: torch.from_numpy(array).float() for name, array in stored.arrays.items()}
    if not all(weight.isfinite().all() for weight in weights.values()):
        raise ValueError("a weight is not a number")
    if stored.kind == trees.KIND:
        return trees.TreeScorer.restore(stored, weights)
    return tokens.TokenScorer.restore(stored, weights, linear)
