"""A second opinion for small data: how often each word played each role, and each rule was used.

A discriminative learner stops as soon as it fits, so it may never learn that "largest" is not a word to skip.
Relative frequencies know that from a few examples. Their logarithms are added to the learned weights, as a
product of experts (Hinton 2002).
"""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from ..grammar.chart.chart import Chart, Counts
from ..grammar.syntax.splitting import COPY, FILLER, NAME, WORD
from ..grammar.syntax.tables import Floats, Ints
from .features import ATTRIBUTES, UNKNOWN, fact_names
from .kernels import FIRST_ROW
from .linear import Linear
from .supervision import Target

STRENGTH = 0.5
SHARES = {"word": 0.6, "prefix": 0.6, "name": 1.0}
"""How much of that strength each attribute of a token gets."""


def add_frequencies(linear: Linear, examples: Iterable[tuple[Target, Ints]]) -> None:
    """Count what the right derivations of the examples use, given each one's attributes, and add the logs."""
    roles, rules = len(linear.grammar.compiled.roles), np.zeros(len(linear.grammar.compiled.facts))
    # The last row counts the tokens that have no value for the attribute.
    tokens = {name: np.zeros((len(linear.vocabulary.values[name]) + UNKNOWN + 2, roles)) for name in SHARES}
    for target, attributes in examples:
        scores = linear.scores(attributes)
        if target.fixed and (chart := Chart(target.fixed, scores, target.hits, summing=True)).parses:
            chart.expect(counts := Counts(rules, np.zeros(scores.tokens.shape)), 1.0, 0.01)
            for name, table in tokens.items():
                np.add.at(table, attributes[:, ATTRIBUTES.index(name)], counts.tokens)
    for name, share in SHARES.items():
        _add_tokens(linear, name, tokens[name], STRENGTH * share)
    _add_rules(linear, rules, STRENGTH)


def _add_tokens(linear: Linear, attribute: str, counts: Floats, strength: float) -> None:
    """log P(value | role, label), backed off to P(value | role) and then to P(value), as Witten and Bell do."""
    roles, first_rows = linear.grammar.compiled.roles, linear.layout[:, FIRST_ROW]
    templates = [template[:3] for template in linear.templates]
    table = linear.table[first_rows[templates.index((attribute, 0, 0))] :][: len(counts) - 1]
    bias = linear.table[first_rows[templates.index(("bias", 0, 0))] + UNKNOWN]
    kinds = {
        kind: [n for n, (role, _) in enumerate(roles) if role == kind] for kind in (WORD, FILLER, COPY, NAME)
    }
    overall = counts[:, [n for numbers in kinds.values() for n in numbers]].sum(1) + 0.5
    overall[UNKNOWN] += 0.3 * np.count_nonzero(overall < 2)  # Values seen once stand in for unseen ones.
    overall /= overall.sum()
    for kind, numbers in kinds.items():
        if not numbers or kind == NAME:
            continue
        pooled = counts[:, numbers].sum(1)
        spare = np.minimum(pooled, 1).sum() + 1
        backoff = (pooled + spare * overall) / (pooled.sum() + spare)
        table[:, linear.columns.index(f"{kind}:")] += strength * np.log(backoff / overall)[:-1]
        for number in numbers if attribute != "name" else ():
            own, column = counts[:, number], linear.columns.index(f"{kind}:{roles[number][1]}")
            spare = np.minimum(own, 1).sum() + 1
            table[:, column] += strength * np.log1p(own / (spare * backoff))[:-1]
            bias[column] += strength * np.log(spare / (own.sum() + spare))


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
        seen[places[fact[1:3]], children[fact[3]]], allowed[places[fact[1:3]], children[fact[3]]] = (
            uses[fact],
            1,
        )
    soft = np.sqrt(seen) + 1e-3 * allowed
    down, up = soft / soft.sum(1, keepdims=True), (soft / soft.sum(0)).T
    backoff = (down @ up @ down + 0.1 / max(len(children), 1)) * allowed
    backoff /= backoff.sum(1, keepdims=True)
    spare = np.minimum(seen, 1).sum(1, keepdims=True) + 1
    chances = (seen + spare * backoff) / (seen.sum(1, keepdims=True) + spare)
    for fact in pairs:
        linear.weights[features[names(fact)[0]]] += strength * np.log(
            chances[places[fact[1:3]], children[fact[3]]]
        )
    productions = grammar.reader.productions
    rules = [fact for fact in uses if fact[0] == "rule" and fact[2]]
    totals, sizes = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for fact in rules:
        totals[productions[int(fact[1])].category, fact[2]] += uses[fact]
        sizes[productions[int(fact[1])].category, fact[2]] += 1
    for fact in rules:
        group = productions[int(fact[1])].category, fact[2]
        linear.weights[features[names(fact)[-1]]] += strength * np.log(
            (uses[fact] + 1 / sizes[group]) / (totals[group] + 1)
        )
