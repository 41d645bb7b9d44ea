"""Words to vectors, for any objective: the embedding table and an encoder."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from .batches import Batch, by_length, joined, starts
from .encoders import encoder_named
from .encoders.base import Encoding
from .layers import dropout
from .sentences import Sentence, longest
from .settings import Settings
from .vocabulary import Vocabulary, Words

INFERENCE_BATCH = 256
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
        vectors = self.look_up(distinct, self.row_dropout * self.training)
        # One mask for each distinct word, so that a word which both sentences of a pair have stays the same.
        return dropout(vectors, self.dropout * self.training).index_select(0, batch.tensor(words))

    def look_up(self, words: Iterable[str], row_dropout: float = 0.0) -> Tensor:
        """[word, width]"""
        tensor = self.batch([]).tensor
        bags = [self.rows(word) for word in words]
        sizes = np.array([len(bag) for bag in bags], np.int64)
        used, members = np.unique(joined(bags), return_inverse=True)
        rows = self.table(tensor(used))
        weights = dropout(tensor(np.repeat(sizes, sizes)).to(rows.dtype).rsqrt(), row_dropout)
        return nn.functional.embedding_bag(
            tensor(members), rows, tensor(starts(sizes)), mode="sum", per_sample_weights=weights
        )

    def forward(self, batch: Batch) -> Encoding:
        return self.encoder.forward(self.word_vectors(batch), batch)

    def encode(self, inputs: Sequence[Sequence[Sentence]]) -> Iterator[tuple[list[int], Batch, Encoding]]:
        """The inputs that have sentences, a batch at a time, with their places in the list."""
        present = [place for place, sentences in enumerate(inputs) if sentences]
        for places in by_length(present, lambda place: longest(inputs[place]), INFERENCE_BATCH):
            batch = self.batch([sentence for place in places for sentence in inputs[place]])
            yield places, batch, self.forward(batch)


class Network(nn.Module):
    """A sentence network, and whatever an objective puts on top of it."""

    def __init__(self, sentences: SentenceNetwork) -> None:
        super().__init__()
        self.sentences = sentences
        self.code_size = sentences.encoder.size

    def codes(self, encoding: Encoding) -> Tensor:
        """[sentence, code_size]: what stands for each sentence."""
        return encoding.vectors

    @torch.inference_mode()
    def embed(self, inputs: Sequence[Sequence[Sentence]]) -> NDArray[np.float32]:
        """[input, code_size] for inputs of one sentence, and zeros for those of none."""
        vectors = np.zeros((len(inputs), self.code_size), np.float32)
        for places, _, encoding in self.sentences.encode(inputs):
            vectors[places] = self.codes(encoding).numpy(force=True)
        return vectors
