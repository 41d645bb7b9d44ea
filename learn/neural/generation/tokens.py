"""What a decoder can write, and the softmax over it."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..batches import Integers
from ..layers import linear

END, UNKNOWN = 0, 1
"""`END` is also what a decoder reads first."""
MOST_TOKENS = 10_000
DRAWS = 1500
"""A training batch's softmax is over its own tokens and this many drawn by frequency, if there are more."""
ROWS = 512
"""How many rows of scores are worked out at once: few enough to stay in the cache."""
SPREAD = 0.1
NEVER = -1e4


def count_tokens(written: Iterable[Sequence[str]], least: int) -> dict[str, int]:
    """The frequencies of `END`, `UNKNOWN` and the commonest tokens. No word starts with a space."""
    counts: Counter[str] = Counter()
    ends = 0
    for tokens in written:
        counts.update(tokens)
        ends += 1
    kept = {token: count for token, count in counts.most_common(MOST_TOKENS) if count >= least}
    return {" end": ends, " unknown": 1 + counts.total() - sum(kept.values()), **kept}


class Shortlist(NamedTuple):
    """The tokens that compete."""

    vectors: Tensor
    biases: Tensor
    places: Tensor
    """Where each token is among them, if it is."""
    training: bool

    def logits(self, features: Tensor) -> Tensor:
        return linear(features, self.vectors, self.biases, self.training)

    def losses(self, features: Tensor, tokens: Tensor) -> Tensor:
        parts = zip(torch.split(features, ROWS), torch.split(self.places[tokens], ROWS), strict=True)
        return torch.cat([nn.functional.cross_entropy(self.logits(f), p, reduction="none") for f, p in parts])


class Tokens(nn.Module):
    """One vector serves to read a token and to write it. `shared` adds the encoder's vector of that word."""

    def __init__(
        self, counts: Mapping[str, int], width: int, shared: Callable[[Iterable[str]], Tensor] | None
    ) -> None:
        super().__init__()
        if len(counts) <= UNKNOWN or not all(type(n) is int and 0 < n < 2**53 for n in counts.values()):
            raise ValueError("the counts of tokens are incomplete")
        self.counts, self.names, self.width, self.shared = counts, list(counts), width, shared
        self.numbers = {name: number for number, name in enumerate(counts)}
        self.shares = np.array(list(counts.values())) / sum(counts.values())
        self.table = nn.Embedding(len(counts), width, sparse=True)
        nn.init.normal_(self.table.weight, std=SPREAD)

    def number(self, words: Iterable[str]) -> list[int]:
        return [self.numbers.get(word, UNKNOWN) for word in words]

    def shortlist(self, needed: Integers | None = None) -> Shortlist:
        """All the tokens; or, in training, a sample that has those `needed`.

        Lowering each score by the log of its token's chance of being sampled makes the sample's softmax a
        consistent estimator of the whole one (Jean et al. 2015).
        """
        chosen, biases, spare = np.arange(len(self.names)), np.log(self.shares), 0
        if self.training and needed is not None and len(chosen) > DRAWS:
            drawn = torch.multinomial(torch.from_numpy(self.shares), DRAWS, replacement=True).numpy()
            chosen = np.unique(np.concatenate([[END, UNKNOWN], needed, drawn]))
            biases = biases[chosen] - np.log(-np.expm1(-(len(needed) + DRAWS) * self.shares[chosen]))
            spare = -len(chosen) % 128  # A kernel is compiled for each shape.
        numbers = torch.from_numpy(chosen).to(self.table.weight.device)
        vectors = self.table(numbers)
        if self.shared:
            vectors = vectors + self.shared([self.names[number] for number in chosen.tolist()])
        places = numbers.new_zeros(len(self.names))
        places[numbers] = torch.arange(len(numbers), device=numbers.device)
        padded = nn.functional.pad(torch.from_numpy(biases).to(vectors), (0, spare), value=NEVER)
        return Shortlist(nn.functional.pad(vectors, (0, 0, 0, spare)), padded, places, self.training)
