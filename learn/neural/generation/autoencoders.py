"""Networks that learn from plain text by writing each sentence back, or its neighbours."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from ..batches import Batch
from ..encoders.base import Encoding
from ..sentences import Sentence
from .decoder import Decoder
from .search import AnyText, Search
from .tokens import Tokens
from .writer import Pair, Writer

LONGEST_WRITTEN = 100
LENGTHS = (10, 20, 40)
DIRECTIONS = 3
"""What skip-thought writes: the previous sentence, the next, and the sentence itself."""


class TextWriter(Writer):
    piece: ClassVar[int] = LONGEST_WRITTEN
    """Training cuts a longer sentence into pieces."""
    columns: ClassVar[Sequence[str]] = ("text",)
    """What it writes for a sentence."""

    def build(self) -> None:
        self.decoder = Decoder(self._tokens(), self.code_size, self.settings)

    def _tokens(self) -> Tokens:
        return Tokens(self.counts, self.sentences.table.embedding_dim, self.sentences.look_up)

    @classmethod
    def pairs(cls, document: Sequence[Sentence]) -> list[Pair]:
        return [Pair(sentence, [sentence.words]) for sentence in document]

    def figures(self, pairs: Sequence[Pair]) -> dict[str, object]:
        """What `evaluate` shows."""
        return dict(self.validate(pairs)[1])

    @torch.inference_mode()
    def write(self, codes: Tensor, like: Sequence[Sentence]) -> list[list[list[str]]]:
        """For each code, the words of each of the `columns`. A code is near that of its sentence in `like`."""
        limits = [max(LONGEST_WRITTEN, len(sentence.words)) for sentence in like]
        return [[words] for words in self._decode(codes, limits)]

    def _decode(self, codes: Tensor, limits: Sequence[int], temperature: float = 0.0) -> list[list[str]]:
        names = self.decoder.tokens.names
        found = Search(self.decoder, AnyText(len(names)), temperature=temperature).run(codes, limits)
        return [[names[token] for best in results for token in best.tokens] for results in found]

    def _losses(self, codes: Tensor, pairs: Sequence[Pair]) -> Tensor:
        return self.decoder.losses(codes, [self.decoder.tokens.number(pair.source.words) for pair in pairs])

    def _encoded(self, pairs: Sequence[Pair]) -> Iterator[tuple[list[Pair], Batch, Encoding]]:
        for places, batch, encoding in self.sentences.encode([[pair.source] for pair in pairs]):
            yield [pairs[place] for place in places], batch, encoding

    @torch.inference_mode()
    def _total_loss(self, pairs: Sequence[Pair]) -> float:
        return sum(self.losses(*encoded, math.inf).sum().item() for encoded in self._encoded(pairs))


def perplexity(loss: float, pairs: Sequence[Pair]) -> float:
    """For each token, the ends of sentences among them."""
    return math.exp(min(loss / sum(map(Pair.size, pairs)), 700))


class Autoencoder(TextWriter):
    defaults: ClassVar = {"encoder": "bilstm", "dropout": 0.0, "batch_size": 128}
    budget = 3_600_000
    piece = 24

    def losses(self, pairs: Sequence[Pair], batch: Batch, encoding: Encoding, epochs: float) -> Tensor:
        return self._losses(encoding.vectors, pairs)

    def validate(self, pairs: Sequence[Pair]) -> tuple[float, Mapping[str, float]]:
        accuracies = _accuracies(self._marks(pairs))
        return accuracies["reconstruction_accuracy"], accuracies

    def figures(self, pairs: Sequence[Pair]) -> dict[str, object]:
        marks = self._marks(pairs)
        parts = {most: [mark for mark in marks if mark[0] <= most] for most in LENGTHS}
        rows = [
            {"most_tokens": most, "examples": len(part), **_accuracies(part)}
            for most, part in parts.items()
            if part
        ]
        return {**_accuracies(marks), "by_length": rows}

    @torch.inference_mode()
    def _marks(self, pairs: Sequence[Pair]) -> list[tuple[int, int, int]]:
        """For each sentence: its length, that of what is written with no help, and at how many places they agree."""
        marks = []
        for _, batch, encoding in self._encoded(pairs):
            for (words, *_), (written,) in zip(
                batch.sentences, self.write(encoding.vectors, batch.sentences), strict=True
            ):
                marks.append((len(words), len(written), sum(map(str.__eq__, words, written))))
        return marks


def _accuracies(marks: Sequence[tuple[int, int, int]]) -> dict[str, float]:
    wanted, written, right = np.array(marks).T
    longer = np.maximum(wanted, written)
    return {
        "reconstruction_accuracy": float(right.sum() / longer.sum()),
        "sentence_accuracy": float((right == longer).mean()),
    }


class SkipThought(TextWriter):
    """Kiros et al. (2015). The code that the decoder gets says which neighbour to write.

    Training also writes the start of the sentence itself. Neighbours alone teach little but the topic, and the
    vector then forgets the small words.
    """

    defaults: ClassVar = {"encoder": "bilstm", "learning_rate": 0.008, "dropout": 0.1, "batch_size": 128}
    budget = 5_000_000
    columns = ("previous", "next")

    def build(self) -> None:
        self.decoder = Decoder(self._tokens(), DIRECTIONS * self.code_size, self.settings, direct=True)

    @classmethod
    def pairs(cls, document: Sequence[Sentence]) -> list[Pair]:
        words = [(), *(sentence.words for sentence in document), ()]
        pairs = [Pair(sentence, [words[place], words[place + 2]]) for place, sentence in enumerate(document)]
        return pairs if len(pairs) > 1 else []

    def losses(self, pairs: Sequence[Pair], batch: Batch, encoding: Encoding, epochs: float) -> Tensor:
        own = Autoencoder.piece if self.training else 0
        targets = [target for pair in pairs for target in (*pair.targets, pair.source.words[:own])]
        rows = batch.tensor(np.flatnonzero(list(map(len, targets))))
        numbered = [self.decoder.tokens.number(target) for target in targets if target]
        losses = self.decoder.losses(_directed(encoding.vectors).index_select(0, rows), numbered)
        return losses.new_zeros(len(pairs)).index_add(0, rows // DIRECTIONS, losses)

    def validate(self, pairs: Sequence[Pair]) -> tuple[float, Mapping[str, float]]:
        loss = self._total_loss(pairs)
        return -loss, {"perplexity": perplexity(loss, pairs)}

    @torch.inference_mode()
    def write(self, codes: Tensor, like: Sequence[Sentence]) -> list[list[list[str]]]:
        neighbours = _directed(codes).view(len(codes), DIRECTIONS, -1)[:, :2].flatten(0, 1)
        written = self._decode(neighbours, [LONGEST_WRITTEN] * 2 * len(codes))
        return [written[place : place + 2] for place in range(0, len(written), 2)]


def _directed(codes: Tensor) -> Tensor:
    """Each code as a row for each direction: [code, 0, 0], [0, code, 0] and [0, 0, code]."""
    places = torch.eye(DIRECTIONS, device=codes.device)
    return (places[:, :, None] * codes[:, None, None]).view(DIRECTIONS * len(codes), -1)
