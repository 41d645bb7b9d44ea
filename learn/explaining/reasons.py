"""A derivation's score, taken apart into reasons that add up to it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...grammar.chart.chart import Counts
from ...grammar.logic.terms import Term
from ...grammar.syntax.tables import Ints, Tables
from ..charts import Charts
from ..features import EDGE, fact_names
from ..kernels import ATTRIBUTE, FIRST_ROW
from .wording import evidence_text, fact_text, role_text

NEGLIGIBLE = 1e-6


class Feature(NamedTuple):
    name: str
    """As `Parser.weights` has it."""
    text: str
    score: float


class Reason(NamedTuple):
    """One choice that a derivation makes, such as what a word stands for, and the features that score it."""

    text: str
    features: tuple[Feature, ...]
    token: int | None = None
    """The place of the word that it is about."""

    @property
    def score(self) -> float:
        return sum(feature.score for feature in self.features)

    def evidence(self) -> list[tuple[str, float]]:
        """The features, the strongest first. Those that look at the same thing are added together."""
        totals: dict[str, float] = {}
        for _, text, score in self.features:
            totals[text] = totals.get(text, 0.0) + score
        return sorted(totals.items(), key=lambda each: -abs(each[1]))

    def as_dict(self) -> dict[str, object]:
        features = [feature._asdict() for feature in self.features]
        return {"text": self.text, "score": self.score, "token": self.token, "features": features}


class Part(NamedTuple):
    """A node of a derivation, with the reasons that arose in it and not further down."""

    name: str
    term: Term
    start: int
    end: int
    reasons: Sequence[Reason]
    children: Sequence["Part"]

    def walk(self) -> Iterator["Part"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def all_reasons(self) -> list[Reason]:
        return [reason for part in self.walk() for reason in part.reasons]

    def score(self) -> float:
        return sum(reason.score for reason in self.all_reasons())


class Accountant:
    """Takes apart derivations of the one sentence in some charts."""

    def __init__(self, charts: Charts) -> None:
        self.charts, self.linear, self.grammar = charts, charts.parser.linear, charts.parser.grammar
        self.sentence, self.attributes = charts.batch.sentences[0], charts.attributes.tolist()
        self.names = fact_names(self.grammar, self.linear.lecture)
        self.places = {name: place for place, name in enumerate(self.linear.features)}
        own = self.linear.token_scores(charts.attributes, charts.batch.token_offsets)
        self.encoded = charts.scores.tokens - own

    def tree(self, tables: Tables, steps: Ints) -> Part:
        """`tables` are those that the steps refer to. A node that only passes its child up is left out."""
        reader, build = self.grammar.reader, self.grammar.reader.maker(self.sentence)
        unclaimed: list[tuple[int, int, Reason]] = []

        def make(production: int, children: list[Part], start: int, end: int) -> Part:
            name = reader.productions[production].name.split(":")[0]
            term = build(production, [child.term for child in children], start, end)
            shown = [each for child in children for each in ([child] if child.name else child.children)]
            reasons: list[Reason] = []
            while name and unclaimed and start <= unclaimed[-1][0] and unclaimed[-1][1] <= end:
                reasons.insert(0, unclaimed.pop()[2])
            if name and [(each.term, each.start, each.end) for each in shown] == [(term, start, end)]:
                return shown[0]._replace(reasons=[*shown[0].reasons, *reasons])
            return Part(name, term, start, end, reasons, shown)

        stack: list[Part] = []
        for number, (rule, start, end, _, weight) in enumerate(steps.tolist()):
            counts = Counts.like(self.charts.scores)
            counts.add(tables, steps[number : number + 1], 1.0)
            reasons = [self.of_token(token, role) for token, role in np.argwhere(counts.tokens).tolist()]
            unclaimed += [(start, end, each) for each in [*reasons, *self.of_rule(weight)] if each.features]
            if rule < -1:
                stack.append(Part("", self.sentence.names[-2 - rule].term, start, end, (), ()))
            elif reader.acts[rule]:
                reader.act(rule, stack, start, end, make)
        (root,) = stack
        if not root.name:
            only = [child for child in root.children if child.term == root.term]
            root = only[0] if len(only) == len(root.children) == 1 else root._replace(name="start")
        return root._replace(reasons=[*root.reasons, *(reason for *_, reason in unclaimed)])

    def of_rule(self, weight: int) -> Iterator[Reason]:
        for fact in self.grammar.compiled.facts[weight]:
            scores = [(name, self.linear.weights.item(self.places[name])) for name in self.names(fact)]
            scores += [("priority", float(fact[1]))] if fact[0] == "priority" else []
            yield Reason(
                fact_text(self.grammar, fact),
                tuple(
                    Feature(name, fact_text(self.grammar, fact, name), score)
                    for name, score in scores
                    if score
                ),
            )

    def of_token(self, token: int, role: int) -> Reason:
        linear, length, features = self.linear, len(self.attributes), []
        columns = linear.role_parts[linear.role_parts[:, 0] == role, 1].tolist()
        for template, layout in zip(linear.templates, linear.layout.tolist(), strict=False):
            places = range(max(token + template.nearest, -1), min(token + template.farthest, length) + 1)
            values = Counter(
                self.attributes[at][layout[ATTRIBUTE]] if 0 <= at < length else EDGE for at in places
            )
            del values[-1]
            for value, times in values.items():
                for column in columns:
                    place = len(linear.features) + (layout[FIRST_ROW] + value) * len(linear.columns) + column
                    if score := times * linear.weights.item(place):
                        features.append(
                            Feature(linear.name(place), evidence_text(linear, template, value), score)
                        )
        if abs(rest := self.encoded.item(token, role)) > NEGLIGIBLE:
            features.append(Feature("encoder", "the neural encoder", rest))
        kind, label = self.grammar.compiled.roles[role]
        return Reason(
            role_text(kind, label, f'"{self.sentence.typed(token, token + 1)}"'), tuple(features), token
        )


def differences(first: Part, second: Part) -> tuple[list[Reason], list[Reason]]:
    """The reasons that only the first tree has, and those that only the second has, the strongest first."""
    ours, theirs = Counter(first.all_reasons()), Counter(second.all_reasons())
    return strongest(list((ours - theirs).elements())), strongest(list((theirs - ours).elements()))


def strongest(reasons: Sequence[Reason]) -> list[Reason]:
    return sorted(reasons, key=lambda reason: -abs(reason.score))
