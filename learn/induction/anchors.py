"""Guess which word stands for each predicate, and from that which operators take scope above their word."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from ...grammar.logic.scope import RISE
from ..alignment import align, resemblance
from ..trainer import K
from .grounding import Kind, Node, Pair

SAMPLE = 5000
SURE = K("SURE", 0.25)
"""A word is linked to a label if at least this share of its uses account for that label."""
MOST_CALLS = 2
"""How many calls a lifted operator may rise over."""


def find_anchors(pairs: Sequence[Pair]) -> Mapping[str, list[str]]:
    """Give a span to each call that a word clearly stands for. Returns each label's words, commonest first."""
    free = [pair.free() for pair in pairs]
    calls = [[node for node in pair.nodes if node.kind is Kind.CALL] for pair in pairs]
    spoken = [[pair.words[place] for place in places] for pair, places in zip(pairs, free, strict=True)]
    step = -(-len(pairs) // SAMPLE)
    uses = Counter(word for words in spoken[::step] for word in words)
    words = {word: number for number, word in enumerate(uses)}
    labels = {label: number for number, label in enumerate(dict.fromkeys(n.label for each in calls for n in each))}
    prior = resemblance(list(words), list(labels))
    counts = align(
        [[words[word] for word in sentence] for sentence in spoken[::step]],
        [[labels[node.label] for node in nodes] for nodes in calls[::step]],
        2 * prior,
    )
    spread = Counter(label for nodes in calls for label in {node.label for node in nodes})
    telling = np.array([spread[label] < 0.95 * len(pairs) for label in labels])  # One in every form goes with any word.
    strength = (telling * counts / (np.array(list(uses.values()), float)[:, None] + 0.5) + 0.3 * prior).tolist()
    linked: dict[str, Counter[str]] = defaultdict(Counter)
    for pair, places, nodes in zip(pairs, free, calls, strict=True):
        rows = [(place, strength[words[pair.words[place]]]) for place in places if pair.words[place] in words]
        options = [(row[labels[node.label]], place, node) for node in nodes for place, row in rows]
        taken = set()
        for _, place, node in sorted((each for each in options if each[0] >= SURE), key=lambda each: -each[0]):
            if node.span is None and place not in taken:
                node.span = place, place + 1
                taken.add(place)
                linked[node.label][pair.words[place]] += 1
    return {label: [word for word, _ in counter.most_common()] for label, counter in linked.items()}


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
    return sorted(name for name, count in lifts.items() if count >= max(2, K("LIFT", 0.1) * uses[name.rstrip(RISE)]))


def _depth_of(place: int, node: Node, labels: Counter[str]) -> int:
    """How many calls down a word has to sink before it stands clear of what is below it; 0 if it cannot."""
    for calls in range(MOST_CALLS + 1):
        # A label that occurs twice may have been linked to its twin's word, so it is no evidence.
        places = [n.span[0] for n in node.walk() if n.span and (labels[n.label] == 1 or n.kind is not Kind.CALL)]
        if not places or not min(places) < place < max(places):
            return calls
        if not node.children:
            break
        node = min(node.children, key=lambda child: min((abs(p - place) for p in child.places()), default=1e9))
    return 0
