"""Encoders that read a sentence in order, and those that pool a matrix of its positions."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ..batches import Batch, prefix_mask, starts
from ..layers import Linear, open_lstm
from ..settings import Settings
from .base import Encoder, Encoding

WINDOWS = (3, 5)
K_MAX = 2


class Lstm(Encoder):
    """The last hidden state."""

    def build(self, width: int, settings: Settings, productions: Sequence[str]) -> None:
        self.rightward = open_lstm(width, self.size)

    def forward(self, words: Tensor, batch: Batch) -> Encoding:
        states = _read(self.rightward, words, batch)
        return Encoding(states[batch.tensor(batch.lengths.cumsum() - 1)], states, batch.lengths)


class BiLstm(Encoder):
    """The last hidden state of each direction, side by side."""

    def build(self, width: int, settings: Settings, productions: Sequence[str]) -> None:
        self.rightward, self.leftward = open_lstm(width, self.size), open_lstm(width, self.size)
        self.size = self.state_size = 2 * settings.size

    def forward(self, words: Tensor, batch: Batch) -> Encoding:
        # Reversing by hand keeps padding at the end, so the fused kernel runs; packed input would not use it.
        firsts, lasts = starts(batch.lengths), batch.lengths.cumsum() - 1
        mirror = batch.tensor(np.repeat(firsts + lasts, batch.lengths) - np.arange(len(words)))
        rightward = _read(self.rightward, words, batch)
        leftward = _read(self.leftward, words.index_select(0, mirror), batch).index_select(0, mirror)
        vectors = torch.cat([rightward[batch.tensor(lasts)], leftward[batch.tensor(firsts)]], 1)
        return Encoding(vectors, torch.cat([rightward, leftward], 1), batch.lengths)


class Attention(BiLstm):
    """A weighted mean of the BiLSTM's states, with weights softmax(w · tanh(W h))."""

    def build(self, width: int, settings: Settings, productions: Sequence[str]) -> None:
        super().build(width, settings, productions)
        inner = settings.size // 2
        self.salience = nn.Sequential(Linear(self.size, inner), nn.Tanh(), Linear(inner, 1, bias=False))

    def forward(self, words: Tensor, batch: Batch) -> Encoding:
        encoding = super().forward(words, batch)
        matrix, real = batch.pad(encoding.states, batch.lengths)
        weights = self.salience(matrix).masked_fill(~real[..., None], -torch.inf).softmax(1)
        return encoding._replace(vectors=(weights * matrix).sum(1))


class Cnn(Encoder):
    """Wide convolutions, of which each filter keeps its k largest values in the order that they came."""

    perturbation = 0.125

    def build(self, width: int, settings: Settings, productions: Sequence[str]) -> None:
        self.filters = nn.ModuleList(Linear(window * width, self.size) for window in WINDOWS)
        self.state_size = len(WINDOWS) * settings.size
        self.size = K_MAX * self.state_size

    def forward(self, words: Tensor, batch: Batch) -> Encoding:
        matrix, real = batch.pad(words, batch.lengths)
        pooled, centred = [], []
        for window, filters in zip(WINDOWS, self.filters, strict=True):
            wide = nn.functional.pad(matrix, (0, 0, window - 1, window - 1))
            positions = matrix.shape[1] + window - 1
            maps = filters(torch.cat([wide[:, shift : shift + positions] for shift in range(window)], 2))
            pooled.append(_k_max(maps, batch.tensor(prefix_mask(batch.lengths + window - 1))).flatten(1))
            centred.append(maps[:, window // 2 : window // 2 + matrix.shape[1]])
        states = _unpad(torch.cat(centred, 2), real)
        return Encoding(torch.cat(pooled, 1).relu(), states.relu(), batch.lengths)


def _k_max(maps: Tensor, real: Tensor) -> Tensor:
    """[sentence, position, filter] to [sentence, k, filter]."""
    ranked = maps.detach().masked_fill(~real[..., None], -torch.inf)
    return maps.gather(1, ranked.topk(K_MAX, 1, sorted=False).indices.sort(1).values)


def _read(lstm: nn.LSTM, words: Tensor, batch: Batch) -> Tensor:
    matrix, real = batch.pad(words, batch.lengths)
    return _unpad(lstm(matrix)[0], real)


def _unpad(matrix: Tensor, real: Tensor) -> Tensor:
    return matrix.flatten(0, 1).index_select(0, real.flatten().nonzero()[:, 0])
