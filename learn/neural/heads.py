"""From the encoding of a sentence, or of a pair, to a label and a score."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from .batches import Batch
from .encoders.base import Encoder, Encoding
from .layers import Linear, dropout
from .settings import Settings

ANCHORS = 5
"""A score is the mean of a distribution over this many evenly spaced values, as in Tai et al. (2015)."""


class Task(NamedTuple):
    """What the columns of the training file ask for."""

    labels: Sequence[str]
    scores: Sequence[float]
    """The least and the greatest; empty if no score is learned."""
    paired: bool


class Outputs(NamedTuple):
    labels: Tensor
    """[example, label] log probabilities."""
    anchors: Tensor
    """[example, anchor] log probabilities."""


class Head(nn.Module):
    """One hidden layer, shared by the label and the score. A pair's sentences are neighbours in the batch."""

    def __init__(self, task: Task, encoder: Encoder, settings: Settings) -> None:
        super().__init__()
        self.task, self.dropout = task, settings.dropout
        self.alignment = Alignment(encoder.state_size, settings.size) if settings.align else None
        width = encoder.size
        if task.paired:
            width = 3 * encoder.size + 1 + 4 * settings.size * settings.align
        self.hidden = Linear(width, settings.size)
        self.output = Linear(settings.size, len(task.labels) + ANCHORS * bool(task.scores))

    def forward(self, encoding: Encoding, batch: Batch) -> Outputs:
        if not self.task.paired:
            return self.judge(encoding.vectors)
        u, v = torch.unflatten(encoding.vectors, 0, (-1, 2)).unbind(1)
        features = [u * v, (u - v).relu(), (v - u).relu(), 4 * torch.cosine_similarity(u, v)[:, None]]
        if self.alignment:
            features.append(self.alignment(*batch.pad(encoding.states, encoding.counts)))
        return self.judge(torch.cat(features, 1))

    def judge(self, features: Tensor) -> Outputs:
        logits = self.output(dropout(self.hidden(features).relu(), self.dropout * self.training))
        count = len(self.task.labels)
        return Outputs(logits[:, :count].log_softmax(1), logits[:, count:].log_softmax(1))

    def scores(self, outputs: Outputs) -> Tensor:
        return outputs.anchors.exp() @ self._anchors(outputs.anchors)

    def score_losses(self, outputs: Outputs, scores: Tensor) -> Tensor:
        """The cross-entropy with the two anchors around each score, weighted so that their mean is it."""
        anchors = self._anchors(outputs.anchors)
        wanted = (1 - (scores[:, None] - anchors).abs() / (anchors[1] - anchors[0])).relu()
        return -(wanted.nan_to_num(0.0) * outputs.anchors).sum(1)

    def _anchors(self, like: Tensor) -> Tensor:
        low, high = self.task.scores
        return torch.linspace(low, high, ANCHORS, dtype=like.dtype, device=like.device)


class Alignment(nn.Module):
    """Each row of a sentence matrix attends to the other sentence, and is compared with what it finds."""

    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.compare = Linear(3 * width, size)

    def forward(self, matrices: Tensor, real: Tensor) -> Tensor:
        """[sentence, position, width] to [pair, 4 * size]: each side's mean and greatest comparison."""
        partner = torch.arange(len(matrices), device=matrices.device) ^ 1
        directions = nn.functional.normalize(matrices, dim=2)
        affinity = 10 * directions @ directions[partner].mT
        found = affinity.masked_fill(~real[partner, None], -torch.inf).softmax(2) @ matrices[partner]
        compared = self.compare(torch.cat([matrices, (matrices - found).abs(), matrices * found], 2))
        compared = compared.relu() * real[..., None]
        pooled = torch.cat([compared.sum(1) / real.sum(1, keepdim=True), compared.amax(1)], 1)
        return pooled.view(len(matrices) // 2, -1)
