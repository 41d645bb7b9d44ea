"""Scores from weights, and weights from counts. Compiled on demand, like the chart's kernels.

weights      (features + rows × columns,)  rule features first, then the token features row by row
attributes   (tokens, attributes)          see Vocabulary.attributes
layout       (templates + 1, 4)            see Vocabulary.layout
parts        (pairs, 2)                    a score's number, and a feature or column that adds to it
"""

import math

import numpy as np
from numpy.typing import NDArray

from ..grammar.chart.jit import Kernel, helper
from ..grammar.syntax.tables import Floats, Ints

Weights = NDArray[np.float32]
ATTRIBUTE, NEAREST, FARTHEST, FIRST_ROW = 0, 1, 2, 3
SQUARES, LAG = 0, 1


@helper
def _reach(attributes: Ints, layout: Ints, template: int, place: int) -> tuple[int, int, int]:
    """The row that the token at a place selects, and the run of tokens that it adds to, which may be empty.

    Just beyond either end of the sentence, the row is the edge's.
    """
    value = attributes[place, layout[template, ATTRIBUTE]] if 0 <= place < len(attributes) else 0
    first = max(place - layout[template, FARTHEST], 0)
    stop = min(place - layout[template, NEAREST] + 1, len(attributes)) if value >= 0 else 0
    return layout[template, FIRST_ROW] + value, first, stop


@Kernel
def rule_scores(weights: Weights, parts: Ints, base: Floats) -> Floats:
    scores = base.copy()
    for part in range(len(parts)):
        scores[parts[part, 0]] += weights[parts[part, 1]]
    return scores


@Kernel
def token_scores(
    table: Weights, attributes: Ints, offsets: Ints, layout: Ints, parts: Ints, roles: int
) -> Floats:
    """`table` is (rows, columns), and `offsets` cuts the tokens into sentences. Gives (tokens, roles)."""
    columns = table.shape[1]
    scores = np.zeros((len(attributes), roles))
    for sentence in range(len(offsets) - 1):
        own = attributes[offsets[sentence] : offsets[sentence + 1]]
        length = len(own)
        # A row adds to a run of tokens: note where the run starts and stops, and sum once at the end.
        changes = np.zeros((length + 1, columns))
        for template in range(len(layout) - 1):
            for place in range(-1, length + 1):
                row, first, stop = _reach(own, layout, template, place)
                if first < stop:
                    source, rising, falling = table[row], changes[first], changes[stop]
                    for column in range(columns):
                        rising[column] += source[column]
                    for column in range(columns):
                        falling[column] -= source[column]
        for place in range(length):
            here, after, result = changes[place], changes[place + 1], scores[offsets[sentence] + place]
            for column in range(columns):
                after[column] += here[column]
            for part in range(len(parts)):
                result[parts[part, 0]] += here[parts[part, 1]]
    return scores


@Kernel
def step(
    weights: Weights,
    history: Weights,
    time: float,
    eta: float,
    adaptive: bool,
    weight_counts: Floats,
    rule_parts: Ints,
    rule_rates: Floats,
    token_counts: Floats,
    role_parts: Ints,
    rates: Floats,
    attributes: Ints,
    layout: Ints,
) -> None:
    """w ← w + η × counts, with AdaGrad's step for each weight if `adaptive`.

    `history` is (weights, 2): the sum of squared gradients, and the sum of steps times their `time`, from which
    the average of the weights over time follows. `rates` is (templates, columns).
    """
    features, columns, length = len(rule_rates), rates.shape[1], len(attributes)
    least = 1e-3 if adaptive else 1e-9  # Skipping tiny steps keeps training fast and the model sparse.

    def move(weight: int, gradient: float, rate: float) -> None:
        if rate > 0 and abs(gradient) > least:
            change = eta * gradient
            if adaptive:
                history[weight, SQUARES] += gradient * gradient
                change *= rate / math.sqrt(0.1 + history[weight, SQUARES])
            weights[weight] += change
            history[weight, LAG] += time * change

    gradients = np.zeros(features)
    for part in range(len(rule_parts)):
        gradients[rule_parts[part, 1]] += weight_counts[rule_parts[part, 0]]
    for feature in range(features):
        move(feature, gradients[feature], rule_rates[feature])

    before = np.zeros((columns, length + 1))  # Each column's gradient, summed over the tokens before a place.
    sizes = np.zeros(columns)
    for place in range(length):
        for part in range(len(role_parts)):
            before[role_parts[part, 1], place + 1] += token_counts[place, role_parts[part, 0]]
        for column in range(columns):
            sizes[column] += abs(before[column, place + 1])
            before[column, place + 1] += before[column, place]
    moving = np.nonzero(sizes > least)[0]
    for template in range(len(layout) - 1):
        for place in range(-1, length + 1):
            row, first, stop = _reach(attributes, layout, template, place)
            if first < stop:
                for moved in moving:
                    gradient = before[moved, stop] - before[moved, first]
                    move(features + row * columns + int(moved), gradient, rates[template, moved])
