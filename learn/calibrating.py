"""Fit a parser's confidence on examples that it has not seen."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..grammar.logic.terms import Text, subterms
from ..grammar.syntax.tokens import normal, words
from .confidence import Calibration, Doubts
from .parser import Parser
from .reports import Progress
from .settings import Settings
from .supervision import Target
from .trainer import Trainer

FOLDS = 5
ENOUGH = 200
"""Held-out parses that are enough to fit a few numbers."""
MOST_EXAMPLES = 6000
FEWEST_EXAMPLES = 25


def calibrate(parser: Parser, targets: Sequence[Target], settings: Settings, progress: Progress) -> None:
    """Train again on parts of the data, and learn how those models' doubts about the rest bear out."""
    parser.calibrate(calibration := Calibration(_unknown_rate(targets)))
    if len(targets) < FEWEST_EXAMPLES or any(target.form is None or target.searched for target in targets):
        return
    sample = [
        targets[n] for n in np.random.default_rng(settings.seed).permutation(len(targets))[:MOST_EXAMPLES]
    ]
    doubts: list[Doubts] = []
    right: list[bool] = []
    rounds = min(3, -(-ENOUGH * FOLDS // len(sample)))
    progress.start("calibrating", rounds)
    for fold in range(rounds):
        held_out, rest = sample[fold::FOLDS], [each for n, each in enumerate(sample) if n % FOLDS != fold]
        trainer = Trainer(parser.grammar, targets[0].batch, rest, replace(settings, epochs=None), Progress())
        if trainer.targets:
            pilot = Parser(trainer.train(), parser.executor)
            pilot.calibration, pilot.min_confidence = calibration, 0
            for target, parse in zip(
                held_out, pilot.parse_many(t.sentence.text for t in held_out), strict=True
            ):
                if parse.term is not None:
                    doubts.append(parse.doubts())
                    right.append(target.accepts(parse.term))
        progress.advance(1)
    parser.calibrate(calibration.fitted(doubts, right))


def _unknown_rate(targets: Sequence[Target]) -> float:
    """The share of words, outside names and copies, that occur only once: those would be unknown if left out."""
    uses = Counter(normal(token) for target in targets for token in target.sentence.tokens)
    spoken = []
    for target in targets[:: -(-len(targets) // MOST_EXAMPLES)]:
        copied = {
            word for part in subterms(target.form or 0) if type(part) is Text for word in words(part.value)
        }
        named = {place for name in target.sentence.names for place in range(name.start, name.end)}
        tokens = [normal(token) for place, token in enumerate(target.sentence.tokens) if place not in named]
        spoken += [word for word in tokens if word not in copied]
    # Examples with very few distinct words were made from templates, and people will use others.
    return max((sum(uses[word] == 1 for word in spoken) + 1) / (len(spoken) + 2), 4 / (len(set(spoken)) + 15))
