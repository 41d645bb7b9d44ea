"""How good a predictor's guesses are."""

import math
from collections.abc import Sequence

import numpy as np

from ..evaluation.statistics import correlations
from ..reports import Mistake
from .heads import Task
from .items import Item
from .predictor import Guess


def compare(
    task: Task, items: Sequence[Item], guesses: Sequence[Guess | None]
) -> tuple[dict[str, float], list[Mistake]]:
    """An item with no guess counts as wrongly labelled, and as scored in the middle of the range."""
    figures: dict[str, float] = {}
    mistakes = []
    pairs = list(zip(items, guesses, strict=True))
    if task.labels and (labelled := [(item, guess) for item, guess in pairs if item.label is not None]):
        for item, guess in labelled:
            label = task.labels[int(guess.probabilities.argmax())] if guess else ""
            if label != item.label:
                text = " ||| ".join(filter(None, [item.row.utterance, item.row.utterance2]))
                mistakes.append(Mistake(item.row.line, text, str(item.label), label))
        figures["label_accuracy"] = 1 - len(mistakes) / len(labelled)
    if task.scores and (scored := [(item, guess) for item, guess in pairs if not math.isnan(item.score)]):
        want = np.array([item.score for item, _ in scored])
        have = np.array([guess.score if guess else sum(task.scores) / 2 for _, guess in scored])
        figures |= correlations(have, want)
    return figures, mistakes


def compare_parses(
    items: Sequence[Item], own: Sequence[Guess | None], led: Sequence[Guess | None]
) -> dict[str, float]:
    """A SPINN's parses against the items' trees: when it is `led` through them, and on its `own`."""
    predicted = transitions = shared = phrases = 0
    for item, own_guess, led_guess in zip(items, own, led, strict=True):
        assert own_guess and led_guess
        predicted += led_guess.predicted
        for sentence, tree in zip(item.sentences, own_guess.trees(item.sentences), strict=True):
            transitions += len(tree.lefts)
            # Every tree has the single words and the whole sentence, so those earn nothing.
            spans = {(start, end) for start, end in tree.spans() if 1 < end - start < len(tree.words)}
            phrases += len(spans)
            shared += len(spans.intersection(sentence.trees[0].spans()))
    return {
        "transition_accuracy": predicted / transitions,
        "bracket_f1": shared / phrases if phrases else 1.0,
    }
