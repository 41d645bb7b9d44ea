"""A sentence network with a head on it, and what it says of a list of inputs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from ...data.trees import Tree
from .heads import Head, Task
from .network import Network, SentenceNetwork
from .sentences import Sentence
from .settings import Settings


class Guess(NamedTuple):
    probabilities: NDArray[np.float32]
    """Of each label."""
    score: float | None
    reduces: NDArray[np.bool_] | None
    """[sentence, step]: the transitions taken, if the encoder takes any."""
    predicted: int = 0
    """How many of those the tracker would have taken by itself, after the ones before."""

    def trees(self, sentences: Sequence[Sentence]) -> list[Tree]:
        if self.reduces is None:
            return [tree for sentence in sentences for tree in sentence.trees[:1]]
        pairs = zip(sentences, self.reduces.tolist(), strict=True)
        return [Tree.build(words, reduces[: 2 * len(words) - 1]) for (words, *_), reduces in pairs]


class Predictor(Network):
    def __init__(self, sentences: SentenceNetwork, task: Task, settings: Settings) -> None:
        super().__init__(sentences)
        self.head = Head(task, sentences.encoder, settings)

    @torch.inference_mode()
    def guess(self, inputs: Sequence[Sequence[Sentence]]) -> list[Guess | None]:
        """A guess for each sentence or pair, and None for an input with no sentence."""
        guesses: list[Guess | None] = [None] * len(inputs)
        for places, batch, encoding in self.sentences.encode(inputs):
            outputs = self.head.forward(encoding, batch)
            count = len(places)
            scores = self.head.scores(outputs).tolist() if self.head.task.scores else [None] * count
            reduces, predicted = [None] * count, [0] * count
            if choices := encoding.choices:
                reduces = list(torch.unflatten(choices.reduces, 0, (count, -1)).numpy(force=True))
                missed = (choices.free & (choices.reduces != (choices.logits > 0))).sum(1)
                predicted = (batch.tensor(encoding.counts) - missed).view(count, -1).sum(1).tolist()
            probabilities = outputs.labels.exp().numpy(force=True)
            for place, guess in zip(
                places, map(Guess, probabilities, scores, reduces, predicted), strict=True
            ):
                guesses[place] = guess
        return guesses
