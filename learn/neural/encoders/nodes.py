"""One growing table for the states of all the nodes in a batch: the "thin stack" of Bowman et al. (2016).

Autograd would copy a whole table for each read and each write, which is quadratic in the depth of a tree.
Here values and gradients each live in one buffer that is changed in place. An empty tensor, handed from each
write to everything after it, makes the backward pass reach a write only once all its readers have reported.
"""

from typing import Any, cast

import torch
from torch import Tensor


class Nodes:
    """Row 0 is all zeros, and stands for no node. The leaves follow it."""

    def __init__(self, leaves: Tensor, more: int) -> None:
        self._values = leaves.new_empty(1 + len(leaves) + more, leaves.shape[1])
        self._values[0] = 0
        self._gradients = torch.zeros_like(self._values) if leaves.requires_grad else None
        self._turn = leaves.new_empty(0)
        self.count = 1
        self.append(leaves)

    def append(self, states: Tensor) -> None:
        rows = slice(self.count, self.count + len(states))
        self.count = rows.stop
        self._values[rows] = states.detach()
        if self._gradients is not None:
            self._turn = cast(Any, _Write).apply(self._turn, states, self._gradients[rows])

    def read(self, rows: Tensor, width: int | None = None) -> Tensor:
        """Those rows, or only their first `width` columns, which must divide them evenly."""
        values = self._values.view(-1, width) if width else self._values
        rows = rows * (len(values) // len(self._values)) if width else rows
        if self._gradients is None:
            return values.index_select(0, rows)
        return cast(Tensor, cast(Any, _Read).apply(self._turn, values, self._gradients.view_as(values), rows))


class _Write(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, turn: Tensor, states: Tensor, gradients: Tensor) -> Tensor:
        context.gradients = gradients
        return turn.new_empty(0)

    @staticmethod
    def backward(context: Any, *turn: Tensor) -> tuple[Tensor, Tensor, None]:
        gathered = context.gradients.clone()
        context.gradients.zero_()  # Ready for another backward pass over the same graph.
        return turn[0], gathered, None


class _Read(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, turn: Tensor, values: Tensor, gradients: Tensor, rows: Tensor) -> Tensor:
        context.gradients, context.rows = gradients, rows
        return values.index_select(0, rows)

    @staticmethod
    def backward(context: Any, *gradient: Tensor) -> tuple[Tensor, None, None, None]:
        context.gradients.index_add_(0, context.rows, gradient[0].contiguous())
        return gradient[0].new_empty(0), None, None, None
