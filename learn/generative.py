"""A second opinion for small data: how often each word played each role, and each rule was used.

A discriminative learner stops as soon as it fits, so it may never learn that "largest" is not a word to skip.
Relative frequencies know that from a few examples. Their logarithms are added to the learned weights, as a
product of experts (Hinton 2002).
"""

from collections import Counter

import numpy as np

from ..grammar.syntax.tables import Floats
from .features import UNKNOWN, fact_names
from .kernels import FIRST_ROW
from .linear import Linear
import os
def K(name, default): return type(default)(os.environ.get(name, default))


def add_frequencies(linear: Linear, word_counts: Floats, weight_counts: Floats, strength: float) -> None:
    """`word_counts` is (words, roles) and `weight_counts` is (rule weights,): uses in the right derivations."""
    _add_words(linear, word_counts, strength * K("GW", 1.0))
    _add_rules(linear, weight_counts, strength * K("GR", 1.0))


def _add_words(linear: Linear, counts: Floats, strength: float) -> None:
    """log P(word | role, label), backed off to P(word | role) and then to P(word), by Witten and Bell's method."""
    roles, table = linear.grammar.compiled.roles, linear.table
    bias = linear.layout[[template.attribute for template in linear.templates].index("bias"), FIRST_ROW] + UNKNOWN
    kinds = {kind: [n for n, (role, _) in enumerate(roles) if role == kind] for kind in ("word", "filler", "copy", "name")}
    overall = counts[:, [n for numbers in kinds.values() for n in numbers]].sum(1) + 0.5
    overall[UNKNOWN] = (overall < 2).sum() * K("GU", 0.3) + 0.5
    overall /= overall.sum()
    for kind, numbers in kinds.items():
        if not numbers or kind == "name":
            continue
        pooled = counts[:, numbers].sum(1)
        spare = K("GB", 1.0) * np.minimum(pooled, 1).sum() + 1
        backoff = (pooled + spare * overall) / (pooled.sum() + spare)
        table[: len(counts), linear.columns.index(f"{kind}:")] += strength * np.log(backoff / overall)
        for number in numbers:
            own, column = counts[:, number], linear.columns.index(f"{kind}:{roles[number][1]}")
            spare = K("GB2", 1.0) * np.minimum(own, 1).sum() + 1
            table[: len(counts), column] += strength * np.log1p(own / (spare * backoff))
            table[bias, column] += strength * np.log(spare / (own.sum() + spare))


def _add_rules(linear: Linear, counts: Floats, strength: float) -> None:
    """log P(child | parent, place), backed off to parents with similar children, and log P(rule | category)."""
    grammar = linear.grammar
    uses: Counter[tuple[str, ...]] = Counter()
    for facts, count in zip(grammar.compiled.facts, counts.tolist(), strict=True):
        for fact in facts:
            uses[fact] += count
    features = {name: number for number, name in enumerate(linear.features)}
    names = fact_names(grammar, lecture=False)
    pairs = [fact for fact in uses if fact[0] == "child"]
    places = {place: n for n, place in enumerate(dict.fromkeys(fact[1:3] for fact in pairs))}
    children = {child: n for n, child in enumerate(dict.fromkeys(fact[3] for fact in pairs))}
    seen, allowed = np.zeros((2, len(places), len(children)))
    for fact in pairs:
        seen[places[fact[1:3]], children[fact[3]]], allowed[places[fact[1:3]], children[fact[3]]] = uses[fact], 1
    soft = np.sqrt(seen) + 1e-3 * allowed
    down, up = soft / soft.sum(1, keepdims=True), (soft / soft.sum(0)).T
    backoff = (down @ up @ down + K("GF", 0.1) / len(children)) * allowed
    backoff /= backoff.sum(1, keepdims=True)
    spare = K("GS", 1.0) * np.minimum(seen, 1).sum(1, keepdims=True) + 1
    chances = (seen + spare * backoff) / (seen.sum(1, keepdims=True) + spare)
    for fact in pairs:
        linear.weights[features[names(fact)[0]]] += strength * np.log(chances[places[fact[1:3]], children[fact[3]]])
    productions = grammar.reader.productions
    rules = [fact for fact in uses if fact[0] == "rule" and fact[2]]
    totals, sizes = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for fact in rules:
        totals[productions[int(fact[1])].category, fact[2]] += uses[fact]
        sizes[productions[int(fact[1])].category, fact[2]] += 1
    for fact in rules:
        group = productions[int(fact[1])].category, fact[2]
        linear.weights[features[names(fact)[-1]]] += strength * K("GP", 1.0) * np.log((uses[fact] + 1 / sizes[group]) / (totals[group] + 1))
