"""An encoder's say in the chart."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np
import torch
from torch import Tensor, nn

from ....grammar.syntax.scanner import Batch, Sentence
from ...linear import Linear
from ...modelfile import Stored
from ...scorer import Opinion, Scorer
from ..batches import by_length
from ..settings import Settings
from ..trainer import device
from .network import OwnEncoder, TokenNetwork, restored
from .transformer import Transformer

KIND = "tokens"
BATCH = 64
LANDMARKS = 1000
OUTLYING = 0.02
"""A sentence is familiar if it is as near to a landmark as all but this share of them are to another."""


class TokenScorer(Scorer):
    def __init__(
        self, network: TokenNetwork, columns: Sequence[str], settings: Settings, share: float
    ) -> None:
        self.network, self.columns, self.settings, self.share = network, columns, settings, share
        self.landmarks = torch.zeros(1, network.encoder.size, device=device())
        """The directions of some training sentences."""
        self.nearness = 1.0

    @torch.inference_mode()
    def opinion(self, batch: Batch) -> Opinion:
        sentences, offsets = batch.sentences, batch.token_offsets
        tokens, familiar = (
            np.zeros((offsets[-1], self.network.parts.shape[1])),
            np.zeros(len(sentences), bool),
        )
        worded = [number for number, sentence in enumerate(sentences) if sentence.tokens]
        for numbers in by_length(worded, lambda number: len(sentences[number].tokens), BATCH):
            states, directions = self.encode([sentences[number] for number in numbers])
            rows = np.concatenate([np.arange(offsets[number], offsets[number + 1]) for number in numbers])
            tokens[rows] = self.network(states).nan_to_num(0, 0, 0).numpy(force=True)
            familiar[numbers] = ((directions @ self.landmarks.T).amax(1) > self.nearness).numpy(force=True)
        return Opinion(self.share * tokens, familiar)

    def encode(self, sentences: Sequence[Sentence]) -> tuple[Tensor, Tensor]:
        """[token, size], and the direction of each sentence's mean."""
        states = self.network.encoder(sentences)
        means = [each.mean(0) for each in states.split([len(sentence.tokens) for sentence in sentences])]
        return states, nn.functional.normalize(torch.stack(means))

    @torch.no_grad()
    def survey(self, sentences: Sequence[Sentence]) -> None:
        """Learn what is familiar."""
        distinct = list({tuple(sentence.tokens): sentence for sentence in sentences}.values())
        chosen = distinct[:: -(-len(distinct) // LANDMARKS)]
        batches = by_length(chosen, lambda sentence: len(sentence.tokens), BATCH)
        self.landmarks = torch.cat([self.encode(each)[1] for each in batches]).half().float()
        nearest = (self.landmarks @ self.landmarks.T).fill_diagonal_(0).amax(1)
        self.nearness = round(float(nearest.quantile(OUTLYING)), 4) if len(chosen) > 1 else 1.0

    def stored(self) -> Stored:
        encoder = self.network.encoder
        weights = dict((encoder.model if isinstance(encoder, Transformer) else encoder).state_dict())
        weights |= {"columns": self.network.columns.weight, "landmarks": self.landmarks}
        document = {
            "settings": asdict(replace(self.settings, vectors=None)),
            "columns": self.columns,
            "encoder": encoder.document(),
            "share": self.share,
            "nearness": self.nearness,
        }
        return Stored(KIND, document, {name: each.half().numpy(force=True) for name, each in weights.items()})

    @classmethod
    def restore(cls, stored: Stored, weights: dict[str, Tensor], linear: Linear) -> "TokenScorer":
        document, settings = stored.document, Settings(**stored.document["settings"])
        columns, landmarks = weights.pop("columns"), weights.pop("landmarks")
        encoder = (
            Transformer.restore(document["encoder"], weights)
            if "config" in document["encoder"]
            else restored(OwnEncoder, document["encoder"], settings, weights)
        )
        scorer = cls(
            token_network(encoder, linear, 0.0).eval(), linear.columns, settings, float(document["share"])
        )
        places = {name: place for place, name in enumerate(document["columns"])}
        scorer.network.columns.load_state_dict({"weight": columns[[places[name] for name in linear.columns]]})
        scorer.landmarks, scorer.nearness = landmarks.to(device()), float(document["nearness"])
        if not len(landmarks) or landmarks.shape[1:] != (encoder.size,):
            raise ValueError("the landmarks do not fit the encoder")
        return scorer


def token_network(encoder: Transformer | OwnEncoder, linear: Linear, dropout: float) -> TokenNetwork:
    parts = np.zeros((len(linear.columns), len(linear.grammar.compiled.roles)), np.float32)
    np.add.at(parts, (linear.role_parts[:, 1], linear.role_parts[:, 0]), 1)
    return TokenNetwork(encoder, torch.from_numpy(parts), dropout).to(device())
