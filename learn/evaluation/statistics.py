"""Correlations, and how far a figure from a test file can be trusted."""

import math

import numpy as np
from numpy.typing import NDArray

Z = 1.959964
"""Standard deviations on each side of a 95% interval."""
Interval = tuple[float, float]


def share_interval(share: float, count: int) -> Interval:
    """Wilson's score interval, which stays honest at 0%, at 100% and for a few rows."""
    pull = Z * Z / count
    middle = (share + pull / 2) / (1 + pull)
    reach = Z * math.sqrt(share * (1 - share) / count + pull / (4 * count)) / (1 + pull)
    return max(middle - reach, 0.0), min(middle + reach, 1.0)


def correlation_interval(correlation: float, count: int, ranked: bool = False) -> Interval:
    """By Fisher's transformation. A correlation of ranks varies more, by Bonett and Wright's factor."""
    if count <= 3:
        return -1.0, 1.0
    middle = math.atanh(min(max(correlation, -1 + 1e-12), 1 - 1e-12))
    reach = Z * math.sqrt((1 + ranked * correlation**2 / 2) / (count - 3))
    return math.tanh(middle - reach), math.tanh(middle + reach)


def correlations(have: NDArray[np.float64], want: NDArray[np.float64]) -> dict[str, float]:
    return {
        "pearson": pearson(have, want),
        "spearman": pearson(ranks(have), ranks(want)),
        "mean_squared_error": float(np.mean((have - want) ** 2)),
    }


def pearson(first: NDArray[np.float64], second: NDArray[np.float64]) -> float:
    """0 if either side is constant."""
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) and np.ptp(second) else 0.0


def ranks(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Ties share their mean rank."""
    _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((sizes.cumsum() - (sizes - 1) / 2)[groups])
