"""Words to vectors, for any objective: the embedding table and an encoder."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor, nn

from .batches import Batch, joined, starts
from .encoders import encoder_named
from .encoders.base import Encoding
from .layers import dropout
from .sentences import Sentence
from .settings import Settings
from .vocabulary import Vocabulary, Words

ROW_DROPOUT = 0.25
"""How often a row of a word is left out in training, as a share of the dropout rate."""


class SentenceNetwork(nn.Module):
    def __init__(
        self, vocabulary: Vocabulary, table: Tensor, settings: Settings, productions: Sequence[str] = ()
    ) -> None:
        super().__init__()
        self.rows, self.dropout = vocabulary.rows, settings.dropout
        # Leaving rows out teaches the network about unknown words, and with subwords there are none.
        self.row_dropout = ROW_DROPOUT * settings.dropout if isinstance(vocabulary, Words) else 0.0
        self.table = nn.Embedding(vocabulary.size, table.shape[1], sparse=True, _weight=table)
        self.encoder = encoder_named(settings.encoder)(table.shape[1], settings, productions)

    def batch(self, sentences: Sequence[Sentence]) -> Batch:
        return Batch(sentences, self.table.weight.device)

    def word_vectors(self, batch: Batch) -> Tensor:
        """[word, width]. Each distinct word, and each distinct row of the table, is looked up once."""
        distinct: dict[str, int] = {}
        words = joined([distinct.setdefault(w, len(distinct)) for w in s.words] for s in batch.sentences)
        bags = [self.rows(word) for word in distinct]
        sizes = np.array([len(bag) for bag in bags], np.int64)
        used, members = np.unique(joined(bags), return_inverse=True)
        rows = self.table(batch.tensor(used))
        weights = batch.tensor(np.repeat(sizes, sizes)).to(rows.dtype).rsqrt()
        weights = dropout(weights, self.row_dropout * self.training)
        vectors = nn.functional.embedding_bag(
            batch.tensor(members), rows, batch.tensor(starts(sizes)), mode="sum", per_sample_weights=weights
        )
        # One mask for each distinct word, so that a word which both sentences of a pair have stays the same.
        return dropout(vectors, self.dropout * self.training).index_select(0, batch.tensor(words))

    def forward(self, batch: Batch) -> Encoding:
        return self.encoder.forward(self.word_vectors(batch), batch)
