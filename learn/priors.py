"""Starting weights: which word goes with which label, from logical forms or, with answers alone, from guesses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..grammar.chart.chart import Chart
from ..grammar.grammar import Grammar
from ..grammar.logic.terms import Term, subterms
from ..grammar.syntax.splitting import NAME, WORD
from ..grammar.syntax.tables import Floats, Ints
from ..grammar.syntax.tokens import words
from .alignment import align, resemblance
from .features import IN_NAME, OWN_WORD, UNKNOWN, pieces
from .kernels import FIRST_ROW
from .linear import Linear
from .supervision import Target

RESEMBLES, GIVES, HINTED, ALIGNED = 4.0, 1.0, 6.0, 4.0
"""What a word adds to a label whose name it resembles, or names the result of; or that a lexicon or alignment gives."""
IN_A_NAME = 6.0, 11.0
"""What each word of a lexicon phrase adds when it is read as that phrase: at first, and once there are guesses."""
NEARBY = 0.3
"""The share of its weight that a word lends to a label whose own word is close by."""


class Guess(NamedTuple):
    """The form that an earlier pass found for a sentence, and the numbers of the sentence's words."""

    form: Term
    plain: list[int]
    """The words that are in no name that the form uses."""
    meant: list[int]
    """The words of the names that the form uses."""
    passed_over: list[int]
    """The words of other names, such as a code that is spelled like a common word."""


def set_aligned(linear: Linear, examples: Sequence[tuple[Term, Ints]]) -> None:
    """From each example's logical form and attributes."""
    labels, known = _labels_and_words(linear)
    numbers = {label: number for number, label in enumerate(labels)}
    sentences = [own[own[:, IN_NAME] < 0, OWN_WORD].tolist() for _, own in examples]
    meanings = [
        [numbers[part] for part in subterms(form) if type(part) is str and part in numbers]
        for form, _ in examples
    ]
    prior = 2 * resemblance(known, labels)
    strength = 3 * align(sentences, meanings, prior) / (_tally(sentences, known)[:, None] + 1) + prior
    columns = [linear.columns.index(f"{WORD}:{label}") for label in labels]
    linear.table[: len(known), columns] = np.where(strength > 0.05, strength, 0)


def _labels_and_words(linear: Linear) -> tuple[list[str], list[str]]:
    labels = [label for role, label in linear.grammar.compiled.roles if role == WORD]
    return labels, [""] * (UNKNOWN + 1) + list(linear.vocabulary.values["word"])


def best_guess(linear: Linear, target: Target, attributes: Ints) -> Guess:
    """The likeliest of the forms that are known to be right."""
    assert target.fixed
    reader, steps = linear.grammar.reader, Chart(target.fixed, linear.scores(attributes), target.hits).best()
    acting = reader.acting(steps)[0]
    own, named, used = attributes[:, OWN_WORD], attributes[:, IN_NAME] >= 0, np.zeros(len(attributes), bool)
    for rule, start, end in acting:
        used[start:end] |= rule < 0
    parts = (own[chosen].tolist() for chosen in (~used, used, named & ~used))
    return Guess(reader.term(acting, target.sentence), *parts)


def hinted_words(grammar: Grammar) -> list[tuple[str, str, float]]:
    """(word, label, the word's share of its phrase) from the lexicon entries whose whole meaning is a label."""
    labels = {label for role, label in grammar.compiled.roles if role == WORD}
    entries = [entry for entry in grammar.rules.entries if entry.label in labels]
    return [(word, e.label, 1 / len(words(e.phrase))) for e in entries for word in words(e.phrase)]


def set_priors(linear: Linear, guesses: Sequence[Guess]) -> None:
    labels, known = _labels_and_words(linear)
    parts = list(dict.fromkeys(piece for label in labels for piece in pieces(label)))
    holds = np.array([[piece in pieces(label) for label in labels] for piece in parts], float)
    rarity = 1 - np.log(holds.sum(1, keepdims=True)) / np.log(len(labels) + 1)
    holds *= 2 * rarity  # A piece that half of the labels have says little about any one.
    alike = resemblance(known, parts) * [not piece.endswith(".") for piece in parts]
    strength = RESEMBLES * alike @ holds
    strength += GIVES * resemblance(known, [label.partition(".")[0] for label in labels])
    if guesses:
        strength += ALIGNED * _aligned(known, parts, guesses) @ holds
    for word, label, share in hinted_words(linear.grammar):
        if row := linear.vocabulary.numbers[OWN_WORD].get(word):
            strength[row, labels.index(label)] += HINTED * share
    columns = [linear.columns.index(f"{WORD}:{label}") for label in labels]
    for template, first in zip(linear.templates, linear.layout[:, FIRST_ROW], strict=False):
        if template.attribute == "word" and template.nearest == -template.farthest and template.rates[0]:
            linear.table[first : first + len(known), columns] = strength * (NEARBY if template.nearest else 1)
    if (shared := f"{NAME}:") in linear.columns:
        meant = _tally([guess.meant for guess in guesses], known) + 1
        trust = meant / (meant + _tally([guess.passed_over for guess in guesses], known))
        linear.table[: len(known), linear.columns.index(shared)] = IN_A_NAME[bool(guesses)] * trust


def _tally(sentences: Sequence[Sequence[int]], known: Sequence[str]) -> Floats:
    return np.bincount([word for each in sentences for word in each], minlength=len(known)).astype(float)


def _aligned(known: Sequence[str], parts: Sequence[str], guesses: Sequence[Guess]) -> Floats:
    """(words, pieces) The share of each word's uses that goes to each piece of the guessed forms' labels."""
    numbers = {piece: number for number, piece in enumerate(parts)}
    sentences = [guess.plain for guess in guesses]
    labels = [[part for part in subterms(guess.form) if type(part) is str] for guess in guesses]
    meanings = [sorted({numbers[piece] for label in each for piece in pieces(label)}) for each in labels]
    counts = align(sentences, meanings, 2 * resemblance(known, parts))
    shares = counts / (_tally(sentences, known)[:, None] + 1)
    return np.where(shares > 0.05, shares, 0)
