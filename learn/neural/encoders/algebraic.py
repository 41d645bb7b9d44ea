"""p = f(u, v), after Mitchell and Lapata (2008), "Vector-based models of semantic composition"."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ..batches import Batch
from ..settings import Settings
from .base import Encoder, Encoding

BOUND = 1e4
"""Products of hundreds of factors would overflow, so no coordinate may pass this."""
SCALE = 0.25
"""Word vectors are shrunk by this, so that a sentence's worth of them sums to about unit size."""


class Algebraic(Encoder):
    """Composes neighbours in pairs, then those pairs in pairs, and so on: log n steps for n words."""

    origin = 0.0
    """Where word vectors are centred: the value that leaves the other operand as it is."""

    def build(self, width: int, settings: Settings, productions: Sequence[str]) -> None:
        self.size = self.state_size = width

    def compose(self, u: Tensor, v: Tensor) -> Tensor:
        raise NotImplementedError

    def forward(self, words: Tensor, batch: Batch) -> Encoding:
        phrases, real = batch.pad(self.origin + SCALE * words, batch.lengths)
        while (count := phrases.shape[1]) > 1:
            if count % 2:
                phrases, real = nn.functional.pad(phrases, (0, 0, 0, 1)), nn.functional.pad(real, (0, 1))
            u, v = torch.unflatten(phrases, 1, (-1, 2)).unbind(2)
            phrases = self.compose(u, v).clamp(-BOUND, BOUND).where(real[:, 1::2, None], u)
            real = real[:, ::2]
        return Encoding(phrases[:, 0], words, batch.lengths)


class Add(Algebraic):
    def compose(self, u: Tensor, v: Tensor) -> Tensor:
        return u + v


class Multiply(Algebraic):
    origin = 1.0

    def compose(self, u: Tensor, v: Tensor) -> Tensor:
        return u * v


class WeightedAdd(Algebraic):
    """The weights are matrices that start as the identity, so training starts from `Add`."""

    def build(self, width: int, settings: Settings, productions: Sequence[str]) -> None:
        super().build(width, settings, productions)
        self.alpha, self.beta = nn.Parameter(torch.eye(width)), nn.Parameter(torch.eye(width))

    def compose(self, u: Tensor, v: Tensor) -> Tensor:
        return u @ self.alpha + v @ self.beta


class Combined(WeightedAdd):
    def build(self, width: int, settings: Settings, productions: Sequence[str]) -> None:
        super().build(width, settings, productions)
        self.gamma = nn.Parameter(torch.zeros(width, width))

    def compose(self, u: Tensor, v: Tensor) -> Tensor:
        return super().compose(u, v) + (u * v) @ self.gamma
