"""SPINN: Bowman et al. (2016), "A fast unified model for parsing and sentence understanding".

Every sentence of a batch takes one transition a step. Stacks hold row numbers of one table of nodes, so a
shift moves no vector.
"""

import zlib
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ..batches import Batch, Integers, joined, prefix_mask, starts
from ..layers import Linear, tanh
from ..settings import Settings
from .base import Choices, Encoder, Encoding, Trees
from .cells import LstmCell
from .nodes import Nodes

Booleans = NDArray[np.bool_]


class Stacks:
    """The buffers and stacks of sentences sorted longest first, so that those still going are a prefix."""

    def __init__(self, firsts: Integers, lengths: Integers) -> None:
        self.next, self.ends = firsts.copy(), firsts + lengths
        self.rows = np.zeros((len(lengths), lengths[0] + 2), np.int64)  # Two empty places lie below each.
        self.top = np.ones(len(lengths), np.int64)

    def look(self, going: int) -> tuple[Integers, Booleans, Booleans]:
        """[sentence, (buffer, second, top)] as rows of the table; who can shift; and who can reduce."""
        each, top, can_shift = np.arange(going), self.top[:going], self.next[:going] < self.ends[:going]
        rows = [self.next[:going] * can_shift, self.rows[each, top - 1], self.rows[each, top]]
        return np.stack(rows, 1), can_shift, top > 2

    def step(self, reduces: Booleans, first_new: int) -> Integers:
        """Take a transition each, and return the new tops. Parents get rows from `first_new` on."""
        going = len(reduces)
        pushed = np.where(reduces, first_new + reduces.cumsum() - 1, self.next[:going])
        self.top[:going] += np.where(reduces, -1, 1)
        self.next[:going] += ~reduces
        self.rows[np.arange(going), self.top[:going]] = pushed
        return pushed


class Tracker(nn.Module):
    """One step of an LSTM."""

    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.gates = Linear(width + size, 4 * size)

    def forward(self, seen: Tensor, hidden: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        gates, update = self.gates(torch.cat([seen, hidden], 1)).split([3 * self.size, self.size], 1)
        admit, keep, output = gates.sigmoid().chunk(3, 1)
        memory = (admit * tanh(update)).addcmul(keep, memory)
        return output * tanh(memory), memory


class Spinn(Encoder):
    """Follows the sentences' trees if they have any, and otherwise the tracker's own choices."""

    trees = Trees.TO_TRAIN
    options: ClassVar[Sequence[str]] = ("derivations",)

    def build(self, width: int, settings: Settings, productions: Sequence[str]) -> None:
        self.cell = LstmCell(width, self.size)
        self.tracker = Tracker(3 * self.size, self.size // 2)
        gates = self.cell.gates.out_features
        self.context = Linear(self.tracker.size, gates, bias=False) if self.trees is Trees.TO_TRAIN else None
        self.policy = Linear(self.tracker.size, 1)

    def thresholds(self, batch: Batch, steps: int) -> NDArray[np.float64]:
        """[sentence, step]: a free choice is to reduce where its log odds pass this."""
        if batch.sentences[0].trees:
            thresholds = np.zeros((len(batch.lengths), steps))
            lefts = joined(tree.lefts for tree in batch.trees)
            thresholds[prefix_mask(2 * batch.lengths - 1)] = np.where(lefts < 0, np.inf, -np.inf)
            return thresholds
        if self.training:
            return torch.rand(len(batch.lengths), steps, dtype=torch.float64).logit().numpy()
        return np.zeros((len(batch.lengths), steps))

    def forward(self, words: Tensor, batch: Batch) -> Encoding:
        counts = 2 * batch.lengths - 1
        order = np.argsort(-counts, kind="stable")
        real = prefix_mask(counts[order])  # [sentence, step], as are the next four.
        thresholds = self.thresholds(batch, real.shape[1])[order]
        reduces, free, made = np.zeros_like(real), np.zeros_like(real), np.zeros(real.shape, np.int64)

        stacks = Stacks(1 + starts(batch.lengths)[order], batch.lengths[order])
        nodes = Nodes(self.cell.leaves(words), len(words) - len(counts))
        hidden = memory = words.new_zeros(len(counts), self.tracker.size)
        logits = []
        for step, going in enumerate(real.sum(0).tolist()):
            rows, can_shift, can_reduce = stacks.look(going)
            if going < len(hidden):
                hidden, memory = hidden[:going], memory[:going]
            seen = nodes.read(batch.tensor(rows.ravel()), self.size).view(going, -1)
            hidden, memory = self.tracker(seen, hidden, memory)
            logits.append(self.policy(hidden)[:, 0])
            wanted = logits[-1].numpy(force=True) > thresholds[:going, step]
            reduces[:going, step] = reducing = can_reduce & (wanted | ~can_shift)
            free[:going, step] = can_shift & can_reduce
            made[:going, step] = stacks.step(reducing, nodes.count)
            if reducing.any():
                context = None
                if self.context:
                    context = self.context(hidden.index_select(0, batch.tensor(np.flatnonzero(reducing))))
                nodes.append(self.cell(nodes.read(batch.tensor(rows[reducing, 1:].ravel())), context))

        back = np.argsort(order)
        states = nodes.read(batch.tensor(made[back][real[back]]), self.size)
        by_sentence = batch.pad(torch.cat(logits)[:, None], real.sum(0))[0][..., 0].T[batch.tensor(back)]
        choices = Choices(batch.tensor(reduces[back]), by_sentence, batch.tensor(free[back]))
        return Encoding(states.index_select(0, batch.tensor(counts.cumsum() - 1)), states, counts, choices)


class RlSpinn(Spinn):
    """SPINN with no trees to learn from, after Yogatama et al. (2016). It samples them while it trains.

    Its tracker only chooses. If it also fed composition, the network would read the sentence through the
    tracker, every tree would serve about as well, and the policy would settle on a chain.
    """

    trees = Trees.LATENT
    options = ("transitions", "samples", "entropy")

    def build(self, width: int, settings: Settings, productions: Sequence[str]) -> None:
        super().build(width, settings, productions)
        self.tosses_coins = settings.transitions == "random"

    def thresholds(self, batch: Batch, steps: int) -> NDArray[np.float64]:
        thresholds = super().thresholds(batch, steps)
        if not self.tosses_coins:
            return thresholds
        if not self.training:
            # The words seed the coin, so that a sentence always gets the same answer.
            seeds = [zlib.crc32(ascii(list(sentence.words)).encode()) for sentence in batch.sentences]
            thresholds = np.stack([np.random.default_rng(seed).random(steps) for seed in seeds]) - 0.5
        return np.copysign(np.inf, thresholds)


def reinforce(losses: Tensor, log_probabilities: Tensor) -> Tensor:
    """A term whose gradient is the policy's share of the gradient of the mean expected loss.

    Both arguments are [sample, example]. A sample's baseline is the mean loss of the other samples of its
    example, which does not depend on its own transitions, so the estimate has no bias.
    """
    baselines = (losses.sum(0) - losses) / (len(losses) - 1)
    return ((losses - baselines).detach() * log_probabilities).mean()
