"""From a loss to new weights."""

import torch
from torch import Tensor, nn

from ...grammar.errors import SemparseError
from .layers import HAS_BFLOAT16

TABLE_RATE = 1.25
OTHER_RATE = 0.4
"""The learning rates of word vectors, and of biases and narrow layers, as multiples of that of matrices."""
NARROW = 16
MOMENTUM = 0.95
DECAY = 0.1
CLIP = 5.0
AVERAGE_EVERY = 8
AVERAGE_WINDOW = 0.15
"""The weights that are kept are a moving average over about this share of the updates so far."""
PRETRAINED_RATE, WARM_UP = 0.025, 30
"""The learning rate of pretrained weights, as such a multiple, and the updates over which it is reached."""


class Pretrained(nn.Module):
    """A module whose weights are only nudged."""


class Updater:
    """Muon for weight matrices and Adam for the rest, with a moving average of the result in `averaged`.

    Muon gives every direction of a matrix's gradient the same step, so the faint directions are learned too.
    Composition functions that Adam leaves on a long plateau, such as modular sums, are then found quickly.
    """

    def __init__(self, network: nn.Module, averaged: nn.Module, rate: float) -> None:
        embeddings = [module for module in network.modules() if isinstance(module, nn.Embedding)]
        tables = [module.weight for module in embeddings if module.sparse]
        self._dense = [weight for weight in network.parameters() if weight not in set(tables)]
        nudged = [
            each
            for module in network.modules()
            if isinstance(module, Pretrained)
            for each in module.parameters()
        ]
        wide = [weight for weight in self._dense if weight.ndim == 2 and min(weight.shape) > NARROW]
        plain = {*nudged, *(module.weight for module in embeddings)}
        self._momenta = {weight: torch.zeros_like(weight) for weight in wide if weight not in plain}
        others = [weight for weight in self._dense if weight not in {*self._momenta, *nudged}]
        self._optimisers = [
            torch.optim.Adam([{"params": others}, {"params": nudged}], OTHER_RATE * rate, fused=True),
            torch.optim.SparseAdam([{"params": tables}], TABLE_RATE * rate),
        ]
        self._network, self._averaged, self._rate, self._steps = network, averaged, rate, 0

    def step(self, loss: Tensor) -> None:
        torch.autograd.backward(loss)
        with torch.no_grad():
            if not nn.utils.clip_grad_norm_(self._dense, CLIP).isfinite():
                raise SemparseError("training diverged; try a lower --learning-rate")
            warmth = min(1.0, (self._steps + 1) / WARM_UP)
            self._optimisers[0].param_groups[1]["lr"] = warmth * PRETRAINED_RATE * self._rate
            for optimiser in self._optimisers:
                optimiser.step()
            for weight, momentum in self._momenta.items():
                if weight.grad is not None:
                    direction = orthogonalised(
                        weight.grad.lerp_(momentum.lerp_(weight.grad, 1 - MOMENTUM), MOMENTUM)
                    )
                    size = 0.2 * max(weight.shape) ** 0.5  # The usual size of a step of Adam.
                    weight.mul_(1 - self._rate * DECAY).sub_(direction, alpha=self._rate * size)
            self._network.zero_grad()
            self._steps += 1
            if self._steps % AVERAGE_EVERY == 0:
                share = min(1.0, AVERAGE_EVERY / (AVERAGE_WINDOW * self._steps))
                for average, weight in zip(
                    self._averaged.parameters(), self._network.parameters(), strict=True
                ):
                    average.lerp_(weight, share)


def orthogonalised(matrix: Tensor) -> Tensor:
    """The same singular vectors with singular values near 1, by Muon's Newton-Schulz iteration.

    torch's own Muon always works in bfloat16, which a CPU without those instructions has to emulate.
    """
    tall = matrix.shape[0] > matrix.shape[1]
    result: Tensor = matrix / (matrix.norm() + 1e-12)
    result = result.bfloat16() if HAS_BFLOAT16 else result
    for _ in range(5):
        gram = result.T @ result if tall else result @ result.T
        step = gram.addmm(gram, gram, beta=-4.775, alpha=2.0315)
        step.diagonal().add_(3.4445)
        result = result @ step if tall else step @ result
    return result.to(matrix.dtype)
