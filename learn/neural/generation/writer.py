"""A network that writes, and the `Objective` that trains any of them."""

import math
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any, ClassVar, NamedTuple

from torch import Tensor

from ...reports import Progress
from ..batches import Batch, shuffled_batches
from ..encoders.base import Encoding
from ..network import Network, SentenceNetwork
from ..sentences import Sentence
from ..trainer import LEAST_STEPS, MOST_EPOCHS, PATIENCE
from ..transitions import draws, transition_loss
from .settings import WriterSettings

EPOCH_WORDS = 1_200_000
"""An epoch of a longer text is a random sample with this many words to write."""


class Pair(NamedTuple):
    source: Sentence
    targets: Sequence[Sequence[str]]
    """What to write: one list of tokens, or for skip-thought two, of which one may be empty."""

    def size(self) -> int:
        return sum(len(target) + 1 for target in self.targets if target)


class Writer(Network):
    defaults: ClassVar[Mapping[str, Any]]
    """The settings that differ from those of `WriterSettings`."""
    options: ClassVar[Sequence[str]] = ("word_dropout",)
    """The settings that not every objective heeds, and this one does."""
    budget: ClassVar[int]
    """With no set number of epochs, training ends after writing about this many tokens."""
    patience: ClassVar[int] = PATIENCE

    def __init__(
        self, sentences: SentenceNetwork, counts: Mapping[str, int], settings: WriterSettings
    ) -> None:
        super().__init__(sentences)
        self.counts, self.settings = counts, settings
        self.build()

    def build(self) -> None:
        raise NotImplementedError

    def losses(self, pairs: Sequence[Pair], batch: Batch, encoding: Encoding, epochs: float) -> Tensor:
        """[pair], in nats, after that many epochs of training."""
        raise NotImplementedError

    def validate(self, pairs: Sequence[Pair]) -> tuple[float, Mapping[str, float]]:
        """A merit, of which more is better, and the figures to show."""
        raise NotImplementedError

    def batch_length(self, pair: Pair) -> int:
        """What the pairs of a batch should have in common."""
        return len(pair.source.words)

    def warning(self, figures: Mapping[str, float]) -> str:
        """What the user should know of a network with these dev figures, if anything."""
        return ""


class Writing:
    def __init__(
        self, network: Writer, train: Sequence[Pair], dev: Sequence[Pair], progress: Progress
    ) -> None:
        self.progress, self.warned = progress, False
        self.best_merit, self.best_warning = -math.inf, ""
        self.train, self.dev, self.settings, self.length = train, dev, network.settings, network.batch_length
        self.mean_size = sum(map(Pair.size, train)) / len(train)
        self.count = min(len(train), max(1, round(EPOCH_WORDS / self.mean_size)))
        self.epoch_steps = max(LEAST_STEPS, self.count / self.settings.batch_size)
        self.steps = 0
        words = self.epoch_steps * min(self.settings.batch_size, self.count) * self.mean_size
        self.most_epochs = max(1, min(MOST_EPOCHS, round(network.budget / words)))

    def batches(self, random: Random) -> list[list[Pair]]:
        pairs = random.sample(self.train, self.count)
        return shuffled_batches(pairs, self.length, self.settings.batch_size, random)

    def loss(self, network: Writer, items: Sequence[Pair]) -> Tensor:
        """About the loss of a token. Every sentence weighs the same in every batch, or lengths would be biased."""
        pairs = [*items] * draws(self.settings)
        batch = network.sentences.batch([pair.source for pair in pairs])
        encoding = network.sentences.forward(batch)
        self.steps += 1
        losses = network.losses(pairs, batch, encoding, self.steps / self.epoch_steps) / self.mean_size
        loss = losses.mean()
        if encoding.choices:
            loss = loss + transition_loss(encoding.choices, losses, self.settings)
        return loss * (len(items) / min(self.settings.batch_size, self.count))

    def validate(self, network: Writer) -> tuple[float, Mapping[str, float]]:
        merit, figures = network.validate(self.dev)
        warning = network.warning(figures)
        if warning and not self.warned:
            self.progress.note(warning)
        self.warned = bool(warning)
        if merit > self.best_merit:
            self.best_merit, self.best_warning = merit, warning
        return merit, {f"dev_{name}": figure for name, figure in figures.items()}
