"""From an utterance to the tokens of a logical form or a text, with attention and copying."""

import re
from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ....grammar.logic.terms import MAX_DEPTH
from ..batches import Batch, joined, prefix_mask
from ..encoders.base import Encoding
from ..sentences import Sentence, split_words
from .decoder import Decoder, Memory
from .search import AnyText, Constraint, Search
from .tokens import UNKNOWN, Tokens
from .writer import Pair, Writer

MAX_TARGET = MAX_DEPTH
"""The most tokens that are written, so no form is too deep to be read back."""


class Copier(NamedTuple):
    """How the words of an utterance appear in its target."""

    lower: bool = False
    """Whether they are put in lower case, as the training targets mostly have them."""

    def words(self, sentence: Sentence) -> Sequence[str]:
        return [word.lower() for word in sentence.words] if self.lower else sentence.words

    def split(self, utterance: str, text: str) -> list[str]:
        """The tokens of a string: words that can be copied if it is in the utterance, or else those between spaces."""
        words = split_words(text)
        return words if self.join(utterance, words) == text else text.split(" ")

    def join(self, utterance: str, words: Sequence[str]) -> str:
        """Words that follow each other in the utterance are spaced and spelled as they were typed."""
        utterance, spaced = utterance.lower() if self.lower else utterance, " ".join(words)
        if spaced in utterance or "" in words:
            return spaced
        typed = re.search(r"\s*".join(map(re.escape, words)), utterance.replace("’", "'"))
        return (
            utterance[typed.start() : typed.end()] if typed and split_words(typed[0]) == [*words] else spaced
        )


class Seq2Seq(Writer):
    defaults: ClassVar = {"encoder": "bilstm"}
    options = ("word_dropout", "beam")
    budget = 1_200_000
    patience = 8
    copier: Copier
    constraint: Constraint
    longest = MAX_TARGET
    """The most tokens in a training target."""

    def build(self) -> None:
        tokens = Tokens(self.counts, self.settings.size, None)
        self.decoder = Decoder(tokens, self.code_size, self.settings, self.sentences.encoder.state_size)
        self.copier, self.constraint = Copier(), AnyText(len(self.counts))

    def batch_length(self, pair: Pair) -> int:
        return max(pair.size(), len(pair.source.words))

    def losses(self, pairs: Sequence[Pair], batch: Batch, encoding: Encoding, epochs: float) -> Tensor:
        memory, copies = self._memory(batch, encoding)
        numbers = self.decoder.tokens.numbers
        targets = [
            [numbers.get(token) or own.get(token, UNKNOWN) for token in pair.targets[0]]
            for pair, own in zip(pairs, copies, strict=True)
        ]
        return self.decoder.losses(encoding.vectors, targets, memory)

    @torch.inference_mode()
    def validate(self, pairs: Sequence[Pair]) -> tuple[float, Mapping[str, float]]:
        """The loss decides between epochs with as many right."""
        inputs, loss = [[pair.source] for pair in pairs], 0.0
        for places, batch, encoding in self.sentences.encode(inputs):
            loss += self.losses([pairs[place] for place in places], batch, encoding, 0).sum().item()
        loss /= sum(map(Pair.size, pairs))
        found = zip(pairs, self.translate(inputs, 1, 1), strict=True)
        accuracy = sum(tokens == pair.targets[0] for pair, results in found for tokens, _ in results) / len(
            pairs
        )
        return accuracy - loss / (1 + loss) / len(pairs), {"loss": loss, "accuracy": accuracy}

    @torch.inference_mode()
    def translate(
        self, inputs: Sequence[Sequence[Sentence]], width: int, wanted: int
    ) -> list[list[tuple[list[str], float]]]:
        """The tokens and log probability of each input's best results."""
        results: list[list[tuple[list[str], float]]] = [[] for _ in inputs]
        search, names = Search(self.decoder, self.constraint, width, wanted), self.decoder.tokens.names
        for places, batch, encoding in self.sentences.encode(inputs):
            limits = np.minimum(2 * (self.longest + batch.lengths), MAX_TARGET).tolist()
            memory, copies = self._memory(batch, encoding)
            for place, own, found in zip(
                places, copies, search.run(encoding.vectors, limits, memory), strict=True
            ):
                copied = {number: word for word, number in own.items()}
                results[place] = [
                    ([copied.get(n) or names[n] for n in each.tokens], each.score) for each in found
                ]
        return results

    def _memory(self, batch: Batch, encoding: Encoding) -> tuple[Memory, list[dict[str, int]]]:
        """With, for each sentence, the numbers of its words that can only be copied."""
        numbers, words = self.decoder.tokens.numbers, list(map(self.copier.words, batch.sentences))
        copies: list[dict[str, int]] = [{} for _ in words]
        tokens = joined(
            (numbers.get(word) or own.setdefault(word, len(numbers) + len(own)) for word in each)
            for each, own in zip(words, copies, strict=True)
        )
        is_word = prefix_mask(encoding.counts)
        if encoding.choices:
            is_word &= ~encoding.choices.reduces.numpy(force=True)
        elif (encoding.counts > batch.lengths).any():
            is_word[is_word.copy()] = joined(tree.lefts for tree in batch.trees) < 0
        padded = np.full(is_word.shape, -1)
        padded[is_word] = tokens
        return Memory(*batch.pad(encoding.states, encoding.counts), batch.tensor(padded)), copies
