"""The objective of labels and scores, with the labels of phrases and the transitions of a SPINN."""

import math
from collections.abc import Mapping, Sequence
from random import Random

import numpy as np
import torch
from torch import Tensor

from .batches import Batch, joined, shuffled_batches
from .encoders import encoder_named
from .encoders.base import Trees
from .heads import Task
from .items import Item
from .metrics import compare
from .predictor import Predictor
from .sentences import Sentence
from .settings import Settings
from .transitions import draws, transition_loss

NODE_WEIGHT = 4.0
"""The weight of the mean loss of a tree's labelled nodes, beside 1 for that of its root."""
PHRASES = 4
"""An encoder that builds no tree learns from this many of a sentence's labelled phrases an epoch."""


class Supervised:
    def __init__(
        self, task: Task, settings: Settings, train: Sequence[Item], dev: Sequence[Item], phrase_labels: bool
    ) -> None:
        self.task, self.settings, self.train, self.dev = task, settings, train, dev
        self.trees = encoder_named(settings.encoder).trees
        self.numbers: dict[str | None, int] = {label: number for number, label in enumerate(task.labels)}
        self.labels_nodes = phrase_labels and self.trees is not Trees.NEVER
        self.phrases = self._phrases() if phrase_labels and self.trees is Trees.NEVER else []
        # With labelled phrases to learn as well, adversarial training underfits.
        self.perturbation = (
            0.0 if phrase_labels else encoder_named(settings.encoder).perturbation * settings.dropout
        )

    def batches(self, random: Random) -> list[list[Item]]:
        items = list(self.train)
        if self.settings.derivations == "sample":
            items = [item._replace(sentences=[s.sampled(random) for s in item.sentences]) for item in items]
        items += random.sample(self.phrases, min(len(self.phrases), PHRASES * len(items)))
        return shuffled_batches(items, Item.length, self.settings.batch_size, random)

    def loss(self, network: Predictor, items: Sequence[Item]) -> Tensor:
        items = [*items] * draws(self.settings)
        batch = network.sentences.batch([sentence for item in items for sentence in item.sentences])
        words = network.sentences.word_vectors(batch)
        loss = self._loss(network, items, batch, words)
        if not self.perturbation:
            return loss
        (gradient,) = torch.autograd.grad(loss, words, retain_graph=True)
        harder = perturbed(words, gradient, batch, self.perturbation)
        return (loss + self._loss(network, items, batch, harder)) / 2

    def _loss(self, network: Predictor, items: Sequence[Item], batch: Batch, words: Tensor) -> Tensor:
        encoding = network.sentences.encoder.forward(words, batch)
        outputs = network.head.forward(encoding, batch)
        losses = outputs.labels.new_zeros(len(items))
        if self.task.labels:
            losses = losses + self._label_losses(outputs.labels, [item.label for item in items], batch)
        if self.task.scores:
            scores = batch.tensor(np.array([item.score for item in items], np.float32))
            losses = losses + network.head.score_losses(outputs, scores)
        loss = losses.mean()
        if self.labels_nodes:
            tags = [tag for tree in batch.trees for tag in tree.tags]
            nodes = network.head.judge(encoding.states).labels
            loss = loss + NODE_WEIGHT * self._label_losses(nodes, tags, batch).mean()
        if encoding.choices:
            loss = loss + transition_loss(encoding.choices, losses, self.settings)
        return loss

    def validate(self, network: Predictor) -> tuple[float, Mapping[str, float]]:
        guesses = network.guess([item.sentences for item in self.dev])
        figures, _ = compare(self.task, self.dev, guesses)
        shown = {name: figures[name] for name in ("label_accuracy", "pearson") if name in figures}
        return sum(shown.values()), {f"dev_{name}": figure for name, figure in shown.items()}

    def _label_losses(self, log_probabilities: Tensor, labels: Sequence[str | None], batch: Batch) -> Tensor:
        wanted = batch.tensor(joined([[self.numbers.get(label, -1) for label in labels]]))
        return torch.nn.functional.nll_loss(log_probabilities, wanted, ignore_index=-1, reduction="none")

    def _phrases(self) -> list[Item]:
        """Each distinct labelled phrase below a root, as an item of its own."""
        phrases = {}
        for item in self.train:
            for tree in item.sentences[0].trees:
                for tag, (start, end) in zip(tree.tags[:-1], tree.spans(), strict=False):
                    if tag in self.numbers:
                        phrases[tuple(tree.words[start:end]), tag] = item.row
        return [Item(row, [Sentence(words)], tag, math.nan) for (words, tag), row in phrases.items()]


def perturbed(words: Tensor, gradient: Tensor, batch: Batch, share: float) -> Tensor:
    """Each sentence's word vectors, moved up the gradient by a share of their norm (Miyato et al. 2017)."""
    owners = batch.tensor(np.repeat(np.arange(len(batch.lengths)), batch.lengths))

    def norms(rows: Tensor) -> Tensor:
        squares = rows.new_zeros(len(batch.lengths)).index_add(0, owners, rows.square().sum(1))
        return squares.sqrt()[owners, None]

    return words + share * norms(words.detach()) * gradient / (norms(gradient) + 1e-12)
