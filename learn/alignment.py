"""Which words go with which labels, guessed before any parsing."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..grammar.syntax.tables import Floats
from .features import pieces

ROUNDS = 8
SAMPLE = 5000
"""This many sentences are enough to align."""


def resemblance(words: Sequence[str], labels: Sequence[str]) -> Floats:
    """(words, labels) 1 where the word is part of the label's name, give or take an ending."""
    by_start = defaultdict(list)
    for number, label in enumerate(labels):
        for piece in pieces(label):
            by_start[piece[:3]].append((piece, number))
    found = np.zeros((len(words), len(labels)))
    for row, word in enumerate(words):
        for piece, number in by_start.get(word[:3], ()):
            stem = piece[: max(3, len(piece) - 1, len(word) - 3)]
            is_whole_name = word == piece and pieces(labels[number]) == (piece,)
            if is_whole_name or (len(stem) >= max(3, len(word) - 3) and word.startswith(stem)):
                found[row, number] = 1.0
    return found


def align(sentences: Sequence[Sequence[int]], meanings: Sequence[Sequence[int]], prior: Floats) -> Floats:
    """(words, labels) The expected number of times that each word accounts for each label.

    IBM Model 1 (Brown et al. 1993), run in both directions; a link needs the support of both. `prior` is
    (words, labels), and counts as that many links seen beforehand.
    """
    word_count, label_count = prior.shape
    links = [
        (token, mention, word, label)
        for (token0, words), (mention0, labels) in zip(_numbered(sentences), _numbered(meanings), strict=True)
        for token, word in enumerate(words, token0)
        for mention, label in enumerate(labels, mention0)
    ]
    if not links:
        return np.zeros_like(prior)
    token, mention, word, label = np.array(links).T
    word_share = np.bincount(word, minlength=word_count) / len(word)
    label_share = np.bincount(label, minlength=label_count) / len(label)
    counts = 1.0 + prior
    for _ in range(ROUNDS):
        smoothed = counts + prior + 1e-3
        forward = (smoothed / smoothed.sum(0))[word, label]
        backward = (smoothed / (smoothed.sum(1, keepdims=True) + 0.1))[word, label]
        forward /= np.bincount(token, forward)[token] + word_share[word]
        backward /= np.bincount(mention, backward)[mention] + 0.5 * label_share[label]
        agreed = np.sqrt(forward * backward)
        counts = (
            np.bincount(word * label_count + label, agreed, prior.size).astype(float).reshape(prior.shape)
        )
    return counts


def _numbered(groups: Sequence[Sequence[int]]) -> list[tuple[int, Sequence[int]]]:
    """Each group with the number of items in those before it."""
    return list(zip(np.cumsum([0, *map(len, groups)]).tolist(), groups, strict=False))
