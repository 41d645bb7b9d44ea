"""A neural model's reading of one line."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...data.trees import Tree
from ..model import Branch
from .heads import Task
from .predictor import Guess
from .sentences import Sentence

DRAWN_DEPTH = 100
"""A phrase this deep in a tree is drawn as one line."""


@dataclass(frozen=True)
class Prediction:
    utterance: str
    task: Task = field(repr=False)
    label: str | None = None
    confidence: float | None = None
    """The probability of the label."""
    score: float | None = None
    trees: Sequence[Tree] = field(default=(), repr=False)
    """What the encoder composed along, for each sentence."""
    alternatives: Sequence["Prediction"] = ()
    error: str | None = None

    def as_dict(self) -> dict[str, object]:
        record: dict[str, object] = {"utterance": self.utterance, **self._answers()}
        if self.task.labels:
            record["confidence"] = self.confidence
        record |= zip(["tree", "tree2"], map(str, self.trees), strict=False)
        return record | {"error": self.error} if self.error else record

    def cells(self) -> list[str]:
        answers = self._answers().values()
        return [f"{answer:.4g}" if isinstance(answer, float) else answer or "" for answer in answers]

    def text(self) -> str:
        return "" if self.error else " ".join(self.cells())

    def tree(self) -> Branch | None:
        roots = [_pruned(tree.fold(_leaf, _join)[-1], DRAWN_DEPTH) for tree in self.trees]
        if not roots:
            return None
        root = roots[0] if len(roots) == 1 else Branch("pair", "", self.utterance, roots)
        return root._replace(meaning=self.text())

    def _answers(self) -> dict[str, str | float | None]:
        answers = [("label", self.label, self.task.labels), ("score", self.score, self.task.scores)]
        return {name: answer for name, answer, learned in answers if learned}


def predict(
    task: Task, text: str, sentences: Sequence[Sentence], guess: Guess | None, error: str | None, k: int
) -> Prediction:
    if guess is None:
        return Prediction(text, task, error=error)
    common = Prediction(text, task, score=guess.score, trees=guess.trees(sentences))
    ranked = [
        replace(common, label=task.labels[number], confidence=float(guess.probabilities[number]))
        for number in np.argsort(-guess.probabilities, kind="stable")[:k]
    ]
    return replace(ranked[0], alternatives=ranked[1:]) if ranked else common


def _leaf(tag: str, word: str) -> Branch:
    return Branch(tag, "", word, ())


def _join(tag: str, left: Branch, right: Branch) -> Branch:
    return Branch(tag, "", f"{left.words} {right.words}", (left, right))


def _pruned(branch: Branch, depth: int) -> Branch:
    return branch._replace(children=[_pruned(child, depth - 1) for child in branch.children if depth])
