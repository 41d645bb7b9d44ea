"""The unfolding recursive auto-encoder of Socher et al. (2011).

A node's vector is split in two again and again, along the tree below it, down to its words. Those are scored
by the decoder's softmax: under the paper's squared distance, word vectors that are learned would all meet.
"""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from ..batches import Batch, Integers, joined, starts
from ..encoders.base import Encoding
from ..layers import Linear, tanh
from ..sentences import Sentence
from .autoencoders import Autoencoder
from .tokens import ROWS, UNKNOWN
from .writer import Pair


class RecursiveAutoencoder(Autoencoder):
    defaults: ClassVar = {**Autoencoder.defaults, "encoder": "tree-lstm", "size": 256}
    options = ()
    budget = 2_400_000

    def build(self) -> None:
        self.tokens = self._tokens()
        self.split = Linear(self.code_size, 4 * self.code_size)
        self.output = Linear(self.code_size, self.tokens.width)

    def losses(self, pairs: Sequence[Pair], batch: Batch, encoding: Encoding, epochs: float) -> Tensor:
        """Every root is unfolded. In training so is a phrase of n words, one time in n: the cost stays linear."""
        tops = encoding.counts.cumsum() - 1
        if self.training:
            sizes = joined((end - start for start, end in tree.spans()) for tree in batch.trees)
            drawn = (sizes > 1) & (torch.rand(len(sizes)).numpy() * sizes < 1)
            tops = np.union1d(tops, np.flatnonzero(drawn))
        features, places = self._unfold(encoding.states.index_select(0, batch.tensor(tops)), tops, batch)
        wanted = joined(self.tokens.number(sentence.words) for sentence in batch.sentences)
        each = self.tokens.shortlist(wanted).losses(features, batch.tensor(wanted[places]))
        owners = np.repeat(np.arange(len(pairs)), batch.lengths)[places]
        return each.new_zeros(len(pairs)).index_add(0, batch.tensor(owners), each)

    @torch.inference_mode()
    def write(self, codes: Tensor, like: Sequence[Sentence]) -> list[list[list[str]]]:
        batch, shortlist = self.sentences.batch(like), self.tokens.shortlist()
        features, places = self._unfold(codes, (2 * batch.lengths - 1).cumsum() - 1, batch)
        parts = torch.split(features[batch.tensor(np.argsort(places))], ROWS)
        best = torch.cat([shortlist.logits(part)[:, UNKNOWN + 1 :].argmax(1) for part in parts]) + UNKNOWN + 1
        return [
            [[self.tokens.names[n] for n in words.tolist()]]
            for words in torch.split(best, batch.lengths.tolist())
        ]

    def _unfold(self, vectors: Tensor, nodes: Integers, batch: Batch) -> tuple[Tensor, Integers]:
        """The features of the words below these nodes, and each one's place among the batch's words."""
        counts = 2 * batch.lengths - 1
        lefts = joined(tree.lefts for tree in batch.trees)
        is_leaf, lefts = lefts < 0, lefts + np.repeat(starts(counts), counts)
        leaves, reached = [], []
        while True:
            done = is_leaf[nodes]
            leaves.append(vectors.index_select(0, batch.tensor(np.flatnonzero(done))))
            reached.append(nodes[done])
            if done.all():
                return self.output(torch.cat(leaves)), (is_leaf.cumsum() - 1)[np.concatenate(reached)]
            parents, nodes = vectors.index_select(0, batch.tensor(np.flatnonzero(~done))), nodes[~done]
            gates, updates = self.split(parents).view(len(parents), 2, 2, -1).unbind(1)
            vectors = tanh(updates).addcmul(gates.sigmoid(), parents[:, None]).flatten(0, 1)
            nodes = np.stack([lefts[nodes], nodes - 1], 1).ravel()
