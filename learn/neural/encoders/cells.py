"""parent = f(left, right): the composition functions of the tree encoders and of SPINN."""

import torch
from torch import Tensor, nn

from ..layers import Linear, tanh


class Cell(nn.Module):
    """A state is a row of `size` hidden values, followed by whatever else the cell keeps."""

    def __init__(self, width: int, size: int, leaf_gates: int, gates: int) -> None:
        super().__init__()
        self.size = size
        self.word = Linear(width, leaf_gates * size)
        self.gates = Linear(2 * size, gates * size)

    def leaves(self, words: Tensor) -> Tensor:
        raise NotImplementedError

    def forward(self, children: Tensor, context: Tensor | None) -> Tensor:
        """`children` is the states of a left child, its right sibling, the next left child, and so on.

        `context` is added to each parent's gates.
        """
        raise NotImplementedError

    def _gates(self, hidden: Tensor, context: Tensor | None) -> Tensor:
        gates: Tensor = self.gates(hidden.reshape(-1, 2 * self.size))
        return gates if context is None else gates + context


class RnnCell(Cell):
    """h = tanh(W [left; right] + b)"""

    def __init__(self, width: int, size: int) -> None:
        super().__init__(width, size, leaf_gates=1, gates=1)

    def leaves(self, words: Tensor) -> Tensor:
        return tanh(self.word(words))

    def forward(self, children: Tensor, context: Tensor | None) -> Tensor:
        return tanh(self._gates(children, context))


class LstmCell(Cell):
    """The binary Tree-LSTM of Tai et al. (2015), with a forget gate for each child. A state is [h; c]."""

    def __init__(self, width: int, size: int) -> None:
        super().__init__(width, size, leaf_gates=2, gates=5)

    def leaves(self, words: Tensor) -> Tensor:
        memory, output = self.word(words).chunk(2, 1)
        return _state(memory, output.sigmoid())

    def forward(self, children: Tensor, context: Tensor | None) -> Tensor:
        hidden, memories = children.chunk(2, 1)
        gates, update = torch.split(self._gates(hidden, context), 4 * self.size, 1)
        admit, keep_left, keep_right, output = gates.sigmoid().chunk(4, 1)
        left, right = torch.unflatten(memories, 0, (-1, 2)).unbind(1)
        return _state((admit * tanh(update)).addcmul(keep_left, left).addcmul(keep_right, right), output)


def _state(memory: Tensor, output: Tensor) -> Tensor:
    return torch.cat([output * tanh(memory), memory], 1)
