"""The one decoder: an LSTM that writes from a code, and that may attend to a sentence and copy from it.

Attention is applied to the LSTM's outputs and is not fed back (Luong et al. 2015), so a training batch is one
call of the fused kernel. Copying shares one softmax with writing (Jia and Liang 2016), and the states of a
copied word are part of the next input (Gu et al. 2016).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..batches import by_length, joined, prefix_mask
from ..layers import Linear, dropout, open_lstm, recur, tanh
from .settings import WriterSettings
from .tokens import END, NEVER, UNKNOWN, Shortlist, Tokens

GROUP = 64
"""Targets of similar length are run together, this many at a time."""


class Memory(NamedTuple):
    """The sentence matrices to attend to, each as [sentence, position, ...]."""

    states: Tensor
    real: Tensor
    tokens: Tensor
    """What copying a position writes, or -1. A word that is no token has a number past the last token's."""

    def select(self, rows: Tensor) -> "Memory":
        return Memory(*(part.index_select(0, rows) for part in self))


class State(NamedTuple):
    """Each as [sentence, ...]."""

    hidden: Tensor
    cell: Tensor
    guide: Tensor
    """What the code adds to every input."""
    hint: Tensor
    """What it adds to every output."""

    def select(self, rows: Tensor) -> "State":
        return State(*(part.index_select(0, rows) for part in self))


class Attender(nn.Module):
    def __init__(self, hidden: int, state_size: int, size: int) -> None:
        super().__init__()
        self.recall = Linear(state_size, size, bias=False)
        self.query = Linear(hidden, state_size, bias=False)
        self.mix = Linear(hidden + state_size, hidden)
        self.pointer = Linear(hidden, state_size)

    def recalled(self, previous: Tensor, memory: Memory) -> Tensor:
        """[sentence, step, size]: from the mean state of the positions that hold each previous token."""
        holds = (previous[..., None] == memory.tokens[:, None]).to(memory.states)
        recalled: Tensor = self.recall(holds / holds.sum(2, keepdim=True).clamp(min=1) @ memory.states)
        return recalled

    def forward(self, hidden: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        """The hidden states with what they attend to, and [sentence, step, position] scores for copying."""
        keys = memory.states.mT * memory.states.shape[2] ** -0.25
        weights = (self.query(hidden) @ keys).masked_fill(~memory.real[:, None], NEVER).softmax(2)
        mixed = tanh(self.mix(torch.cat([hidden, weights @ memory.states], 2)))
        return mixed, (self.pointer(mixed) @ keys).masked_fill(memory.tokens[:, None] < 0, NEVER)


class Decoder(nn.Module):
    def __init__(
        self,
        tokens: Tokens,
        code_size: int,
        settings: WriterSettings,
        state_size: int = 0,
        direct: bool = False,
    ) -> None:
        """With a `state_size`, it attends to a `Memory` of that width.

        With `direct`, the code also raises the scores of tokens by a path that passes the LSTM by.
        """
        super().__init__()
        self.tokens, self.size = tokens, settings.size
        self.dropout, self.word_dropout = settings.dropout, settings.word_dropout
        self.opening = Linear(code_size, 3 * self.size)
        self.lstm = open_lstm(tokens.width + self.size, 2 * self.size)
        self.attender = Attender(2 * self.size, state_size, self.size) if state_size else None
        self.output = Linear(2 * self.size, tokens.width)
        self.direct = Linear(code_size, tokens.width, bias=False) if direct else None

    def start(self, codes: Tensor) -> State:
        cell, guide = torch.split(self.opening(codes), 2 * self.size, 1)
        hint = self.direct(codes) if self.direct else codes.new_zeros(len(codes), 1)
        return State(tanh(cell), cell, guide, hint)

    def losses(self, codes: Tensor, targets: Sequence[Sequence[int]], memory: Memory | None = None) -> Tensor:
        """[target]: minus the log probability of its tokens and of its end."""
        lengths = np.array([len(target) + 1 for target in targets])
        real = prefix_mask(lengths)
        wanted = np.full(real.shape, END)
        wanted[real] = joined([*target, END] for target in targets)
        shortlist = self.tokens.shortlist(wanted[real & (wanted < len(self.tokens.names))])
        state, features, pointers, groups = self.start(codes), [], [], []
        tokens, inside = torch.from_numpy(wanted).to(codes.device), torch.from_numpy(real).to(codes.device)
        for group in by_length(range(len(targets)), lengths.tolist().__getitem__, GROUP):
            rows, steps = torch.tensor(group, device=codes.device), lengths[group[-1]]
            previous = nn.functional.pad(tokens[rows, : steps - 1], (1, 0), value=END)
            own = memory and memory.select(rows)
            outputs, copying, _ = self._run(previous, state.select(rows), own, shortlist)
            kept = inside[rows, :steps].flatten().nonzero()[:, 0]
            features.append(outputs.flatten(0, 1).index_select(0, kept))
            pointers += [] if copying is None else [copying.flatten(0, 1).index_select(0, kept)]
            groups.append(rows)
        order = torch.cat(groups)
        flat, owners = tokens[order][inside[order]], order[inside[order].nonzero()[:, 0]]
        if memory is None:
            each = shortlist.losses(torch.cat(features), flat)
        else:
            copies = memory.tokens[owners] == flat[:, None]
            each = self._either_losses(shortlist, torch.cat(features), torch.cat(pointers), flat, copies)
        return each.new_zeros(len(targets)).index_add(0, owners, each)

    def step(
        self, previous: Tensor, state: State, memory: Memory | None, shortlist: Shortlist
    ) -> tuple[Tensor, State]:
        """[sentence, token]: the log probability of each next token, whether written or copied."""
        features, copying, state = self._run(previous[:, None], state, memory, shortlist)
        logits = shortlist.logits(features[:, 0])
        if memory is None or copying is None:
            return logits.log_softmax(1), state
        count = logits.shape[1]
        chances = torch.cat([logits, copying[:, 0]], 1).softmax(1)
        written = nn.functional.pad(chances[:, :count], (0, copying.shape[2]))
        return written.scatter_add(1, memory.tokens.clamp(min=0), chances[:, count:]).log(), state

    def _run(
        self, previous: Tensor, state: State, memory: Memory | None, shortlist: Shortlist
    ) -> tuple[Tensor, Tensor | None, State]:
        """From [sentence, step] tokens to the features of the next ones, and the scores for copying."""
        rate, unseen = self.dropout * self.training, previous >= len(self.tokens.names)
        if self.training and self.word_dropout:
            unseen |= (torch.rand(previous.shape, device=previous.device) < self.word_dropout) & (
                previous != END
            )
        read = nn.functional.embedding(
            shortlist.places[previous.masked_fill(unseen, UNKNOWN)], shortlist.vectors
        )
        guide = state.guide[:, None].expand(*previous.shape, -1)
        if self.attender and memory:
            guide = guide + self.attender.recalled(previous, memory)
        start = state.hidden[None].contiguous(), state.cell[None].contiguous()
        outputs, (hidden, cell) = recur(self.lstm, torch.cat([dropout(read, rate), guide], 2), start)
        outputs, copying = dropout(outputs, rate), None
        if self.attender and memory:
            outputs, copying = self.attender.forward(outputs, memory)
        return (
            self.output(outputs) + state.hint[:, None],
            copying,
            state._replace(hidden=hidden[0], cell=cell[0]),
        )

    def _either_losses(
        self, shortlist: Shortlist, features: Tensor, pointers: Tensor, wanted: Tensor, copies: Tensor
    ) -> Tensor:
        """Sums over the ways to a token: writing it, and copying each of the positions in `copies`."""
        logits, writable = shortlist.logits(features), wanted < len(self.tokens.names)
        written = logits.gather(1, shortlist.places[wanted * writable][:, None])
        right = torch.cat([written, pointers], 1).masked_fill(
            ~torch.cat([writable[:, None], copies], 1), NEVER
        )
        return torch.cat([logits, pointers], 1).logsumexp(1) - right.logsumexp(1)
