"""Guess which word stands for each predicate, and from that which operators take scope above their word."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from ...grammar.logic.scope import RISE
from ..alignment import SAMPLE, align, resemblance
from .grounding import Kind, Node, Pair, Span

SURE = 0.25
"""A word is linked to a label if at least this share of its uses account for that label."""
MOST_CALLS = 2
"""How many calls a lifted operator may rise over."""


def find_anchors(pairs: Sequence[Pair]) -> Mapping[str, list[str]]:
    """Give a span to each call that a word clearly stands for. Returns each label's words, commonest first."""
    calls = [[node for node in pair.nodes if node.kind is Kind.CALL] for pair in pairs]
    labels = {
        label: n for n, label in enumerate(dict.fromkeys(node.label for each in calls for node in each))
    }
    meanings = [[labels[node.label] for node in nodes] for nodes in calls]
    singles = [{(place, place + 1): pair.words[place] for place in pair.free()} for pair in pairs]
    doubles = [
        {
            (start, end + 1): f"{word} {after}"
            for (start, end), word in each.items()
            if (after := each.get((end, end + 1)))
        }
        for each in singles
    ]
    strengths = _strengths(singles, meanings, list(labels))
    for phrase, strength in _strengths(doubles, meanings, list(labels), least=3).items():
        # Two words are an anchor only where they say clearly more than either does: "how many".
        if len(parts := [strengths[word] for word in phrase.split() if word in strengths]) == 2:
            strengths[phrase] = [
                both * (both > max(a, b) + 0.2)
                for both, a, b in zip(strength, parts[0], parts[1], strict=True)
            ]
    linked: dict[str, Counter[str]] = defaultdict(Counter)
    for nodes, single, double in zip(calls, singles, doubles, strict=True):
        known = [(span, phrase) for span, phrase in (single | double).items() if phrase in strengths]
        options = [
            (strengths[phrase][labels[node.label]], span, phrase, node)
            for node in nodes
            for span, phrase in known
        ]
        taken: set[int] = set()
        for _, span, phrase, node in sorted(
            (each for each in options if each[0] >= SURE), key=lambda each: -each[0]
        ):
            if node.span is None and taken.isdisjoint(range(*span)):
                node.span = span
                taken.update(range(*span))
                linked[node.label][phrase] += 1
    return {label: [phrase for phrase, _ in counter.most_common()] for label, counter in linked.items()}


def _strengths(
    sentences: Sequence[Mapping[Span, str]],
    meanings: Sequence[list[int]],
    labels: Sequence[str],
    least: int = 1,
) -> dict[str, list[float]]:
    """For each phrase that is used `least` times, the share of its uses that account for each label."""
    step = -(-len(sentences) // SAMPLE)
    uses = Counter(phrase for each in sentences[::step] for phrase in each.values())
    numbers = {
        phrase: n for n, phrase in enumerate(phrase for phrase, count in uses.items() if count >= least)
    }
    prior = resemblance([phrase if " " not in phrase else "" for phrase in numbers], labels)
    numbered = [
        [numbers[phrase] for phrase in each.values() if phrase in numbers] for each in sentences[::step]
    ]
    counts = align(numbered, meanings[::step], 2 * prior)
    spread = np.bincount([label for each in meanings for label in set(each)], minlength=len(labels))
    counts *= spread < 0.95 * len(meanings)  # A label that is in every form goes with any word.
    shares = counts / (np.array([uses[phrase] for phrase in numbers], float)[:, None] + 0.5) + 0.3 * prior
    return dict(zip(numbers, shares.tolist(), strict=True))


def find_lifts(pairs: Sequence[Pair]) -> list[str]:
    """The lifted operators, such as `most^^`: those whose word often lies among the words of their argument."""
    lifts, uses = Counter[str](), Counter[str]()
    for pair in pairs:
        labels = Counter(node.label for node in pair.nodes)
        for node in pair.nodes:
            if node.kind is Kind.CALL and node.span and len(node.children) == 1 and labels[node.label] == 1:
                uses[node.label] += 1
                if calls := _depth_of(node.span[0], node.children[0], labels):
                    lifts[node.label + RISE * calls] += 1
    return sorted(name for name, count in lifts.items() if count >= max(2, 0.1 * uses[name.rstrip(RISE)]))


def _depth_of(place: int, node: Node, labels: Counter[str]) -> int:
    """How many calls down a word has to sink before it stands clear of what is below it; 0 if it cannot."""
    for calls in range(MOST_CALLS + 1):
        # A label that occurs twice may have been linked to its twin's word, so it is no evidence.
        places = [
            n.span[0] for n in node.walk() if n.span and (labels[n.label] == 1 or n.kind is not Kind.CALL)
        ]
        if not places or not min(places) < place < max(places):
            return calls
        if not node.children:
            break
        node = min(
            node.children, key=lambda child: min((abs(p - place) for p in child.places()), default=1e9)
        )
    return 0
