"""Composition along given trees. All the nodes of one height, across the batch, are composed at once."""

from collections.abc import Sequence
from itertools import repeat
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from ..batches import Batch, Integers, joined, starts
from ..settings import Settings
from .base import Encoder, Encoding, Trees
from .cells import LstmCell, RnnCell
from .nodes import Nodes


class Recursive(Encoder):
    trees = Trees.ALWAYS
    options = ("productions", "derivations")
    cell_type: ClassVar[type[RnnCell | LstmCell]]

    def build(self, width: int, settings: Settings, productions: Sequence[str]) -> None:
        self.cell = self.cell_type(width, self.size)
        self.numbers = {production: number for number, production in enumerate(productions, 1)}
        if productions:
            # Row 0 is for a production that training never saw, and stays zero.
            self.biases = nn.Embedding(1 + len(productions), self.cell.gates.out_features, padding_idx=0)
            nn.init.zeros_(self.biases.weight)

    def forward(self, words: Tensor, batch: Batch) -> Encoding:
        counts = 2 * batch.lengths - 1
        heights = joined(tree.heights for tree in batch.trees)
        lefts = joined(tree.lefts for tree in batch.trees) + np.repeat(starts(counts), counts)
        order = np.argsort(heights, kind="stable")
        rows = np.empty_like(order)  # Where each node's state is kept.
        rows[order] = np.arange(1, len(order) + 1)
        parents = order[len(words) :]
        widths = np.bincount(heights)[1:].tolist()

        nodes = Nodes(self.cell.leaves(words), len(parents))
        if widths:
            children = torch.split(batch.tensor(rows[np.stack([lefts[parents], parents - 1], 1)]), widths)
            contexts = torch.split(self._contexts(batch, heights), widths) if self.numbers else repeat(None)
            for pairs, context in zip(children, contexts, strict=False):
                nodes.append(self.cell(nodes.read(pairs.flatten()), context))
        states = nodes.read(batch.tensor(rows), self.size)
        return Encoding(states.index_select(0, batch.tensor(counts.cumsum() - 1)), states, counts)

    def _contexts(self, batch: Batch, heights: Integers) -> Tensor:
        """Each parent's production as a bias of its gates, lowest parents first."""
        numbers = joined((self.numbers.get(name, 0) for name in tree.productions()) for tree in batch.trees)
        biases: Tensor = self.biases(batch.tensor(numbers[np.argsort(heights[heights > 0], kind="stable")]))
        return biases


class TreeRnn(Recursive):
    cell_type = RnnCell


class TreeLstm(Recursive):
    cell_type = LstmCell
