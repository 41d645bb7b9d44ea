"""Sentences side by side."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from random import Random
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ...data.trees import Tree
from .sentences import Sentence

T = TypeVar("T")
Integers = NDArray[np.int64]
WORD_BUDGET = 8192
"""The most words in a batch, padding included. It bounds memory whatever the input."""
POOL = 16
"""How many batches' worth of shuffled examples are sorted by length together."""


class Batch:
    """Words are laid end to end, one row each; so are nodes, in each tree's own order."""

    def __init__(self, sentences: Sequence[Sentence], device: torch.device) -> None:
        self.sentences, self.device = sentences, device
        self.lengths = np.array([len(sentence.words) for sentence in sentences], np.int64)

    @cached_property
    def trees(self) -> list[Tree]:
        return [sentence.trees[0] for sentence in self.sentences]

    def tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def pad(self, rows: Tensor, counts: Integers) -> tuple[Tensor, Tensor]:
        """[row, width] as [sentence, position, width], padded with zeros; and which positions are real."""
        real = prefix_mask(counts)
        padded = rows.new_zeros(real.size, rows.shape[1])
        padded = padded.index_copy(0, self.tensor(np.flatnonzero(real)), rows)
        return padded.view(*real.shape, -1), self.tensor(real)


def prefix_mask(counts: Integers) -> NDArray[np.bool_]:
    """[sentence, position]: true at each sentence's first `count` positions."""
    return np.asarray(np.arange(counts.max()) < counts[:, None])


def starts(counts: Integers) -> Integers:
    """Where each run begins, when runs of these lengths are laid end to end."""
    return np.cumsum(counts) - counts


def joined(runs: Iterable[Iterable[int]]) -> Integers:
    return np.fromiter(chain.from_iterable(runs), np.int64)


def by_length(items: Iterable[T], length: Callable[[T], int], most: int) -> Iterator[list[T]]:
    """Batches of at most `most` items of similar length."""
    batch: list[T] = []
    for item in sorted(items, key=length):
        if batch and (len(batch) == most or (len(batch) + 1) * length(item) > WORD_BUDGET):
            yield batch
            batch = []
        batch.append(item)
    if batch:
        yield batch


def shuffled_batches(
    items: Sequence[T], length: Callable[[T], int], most: int, random: Random
) -> list[list[T]]:
    order, pool = random.sample(items, len(items)), POOL * most
    pools = [order[start : start + pool] for start in range(0, len(order), pool)]
    batches = [batch for items in pools for batch in by_length(items, length, most)]
    random.shuffle(batches)
    return batches
