"""From sentences to the chart's token and span-edge scores."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from ....grammar.syntax.scanner import Sentence
from .. import sentences as neural
from ..layers import dropout
from ..network import SentenceNetwork
from ..restoring import restored_network
from ..settings import Settings
from ..vocabulary import Vocabulary, restore_vocabulary
from .transformer import Transformer


class Own(nn.Module):
    """One of our encoders, with what it takes to build it again."""

    def __init__(
        self, vocabulary: Vocabulary, productions: Sequence[str], sentences: SentenceNetwork
    ) -> None:
        super().__init__()
        self.vocabulary, self.productions, self.sentences = vocabulary, productions, sentences
        self.size = sentences.encoder.state_size

    def document(self) -> dict[str, Any]:
        return {"vocabulary": self.vocabulary.document(), "productions": self.productions}


M = TypeVar("M", bound=Own)


def restored(
    kind: type[M], document: Mapping[str, Any], settings: Settings, weights: Mapping[str, Tensor]
) -> M:
    vocabulary, productions = restore_vocabulary(document["vocabulary"]), document["productions"]
    build = partial(kind, vocabulary, productions)
    return restored_network(build, vocabulary, productions, settings, weights)


class OwnEncoder(Own):
    """Read as `Transformer` is: a state for each token."""

    def forward(self, sentences: Sequence[Sentence]) -> Tensor:
        batch = self.sentences.batch([neural.Sentence(sentence.tokens) for sentence in sentences])
        return nn.functional.layer_norm(self.sentences.forward(batch).states, (self.size,))


class TokenNetwork(nn.Module):
    """A vector for each column of the sparse model. A role's score is the sum of its columns', as it is there."""

    def __init__(self, encoder: Transformer | OwnEncoder, parts: Tensor, rate: float) -> None:
        """`parts` is [column, role], and 1 where the column adds to the role."""
        super().__init__()
        self.encoder, self.rate = encoder, rate
        # As an embedding, it is trained by Adam, which lets rare labels learn as fast as common ones.
        self.columns = nn.Embedding(
            len(parts), encoder.size + 1, _weight=torch.zeros(len(parts), encoder.size + 1)
        )
        self.parts = nn.Buffer(parts, persistent=False)

    def forward(self, states: Tensor) -> Tensor:
        """[token, size] to [token, role]."""
        weights = self.columns.weight.T @ self.parts
        return dropout(states, self.rate * self.training) @ weights[:-1] + weights[-1]
