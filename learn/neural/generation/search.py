"""Beam search and sampling, for many sentences at once."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor

from .decoder import Decoder, Memory
from .tokens import END, UNKNOWN

MOST_ROWS = 512
"""How many partial results are extended at once, unless one sentence's beam is wider."""


class Constraint(Protocol):
    """An automaton over tokens. It starts in the state `()`."""

    def kind(self, state: Any) -> Hashable:
        """States of one kind allow the same tokens."""

    def allowed(self, kind: Any) -> Tensor:
        """[token]. `UNKNOWN` is never written, and says here whether a word may be copied."""

    def after(self, state: Any, token: int) -> Any: ...


class AnyText:
    """Anything but nothing."""

    def __init__(self, count: int) -> None:
        self.count = count

    def kind(self, state: Any) -> Hashable:
        return bool(state)

    def allowed(self, kind: bool) -> Tensor:
        return (torch.arange(self.count) != END) | kind

    def after(self, state: Any, token: int) -> Any:
        return True


class Hypothesis(NamedTuple):
    score: float
    """The log probability."""
    tokens: tuple[int, ...]
    owner: int
    state: Any


class Search(NamedTuple):
    decoder: Decoder
    constraint: Constraint
    width: int = 1
    wanted: int = 1
    """How many results to find for a sentence."""
    temperature: float = 0.0
    """Above 0, and with a width of 1, tokens are drawn at random."""

    def run(
        self, codes: Tensor, limits: Sequence[int], memory: Memory | None = None
    ) -> list[list[Hypothesis]]:
        """The best results for each code, best first. None has more tokens than its limit."""
        ended: list[list[Hypothesis]] = [[] for _ in limits]
        if self.wanted == 1 < self.width:  # A greedy result prunes the beam, and needs none if it is likely.
            ended = self._replace(width=1).run(codes, limits, memory)
        unsettled = [
            owner for owner, found in enumerate(ended) if not found or found[0].score < math.log(0.5)
        ]
        most = max(1, MOST_ROWS // self.width)
        shortlist = self.decoder.tokens.shortlist()
        for first in range(0, len(unsettled), most):
            live = [Hypothesis(0.0, (), owner, ()) for owner in unsettled[first : first + most]]
            state = self.decoder.start(codes[unsettled[first : first + most]])
            while live:
                previous = torch.tensor([each.tokens[-1] if each.tokens else END for each in live])
                own = memory and memory.select(torch.tensor([each.owner for each in live]).to(codes.device))
                scores, state = self.decoder.step(previous.to(codes.device), state, own, shortlist)
                live, parents = self._extended(live, self._masked(scores, live, limits), ended)
                state = state.select(torch.tensor(parents, dtype=torch.int64, device=codes.device))
        return ended

    def _masked(self, scores: Tensor, live: list[Hypothesis], limits: Sequence[int]) -> Tensor:
        kinds: dict[Hashable, int] = {}
        rows = [kinds.setdefault(self.constraint.kind(each.state), len(kinds)) for each in live]
        masks = torch.stack([self.constraint.allowed(kind) for kind in kinds]).to(scores.device)
        masks = torch.cat([masks, masks[:, [UNKNOWN] * (scores.shape[1] - masks.shape[1])]], 1)
        masks[:, UNKNOWN] = False
        scores = scores + masks.float().log()[rows]
        scores[
            [row for row, each in enumerate(live) if len(each.tokens) >= limits[each.owner]], END + 1 :
        ] = -math.inf
        return scores

    def _extended(
        self, live: list[Hypothesis], scores: Tensor, ended: list[list[Hypothesis]]
    ) -> tuple[list[Hypothesis], list[int]]:
        """The next beams, and where in `live` each member comes from. Whole results are added to `ended`."""
        ranked = scores
        if self.temperature:  # The greatest of these is a draw from the softmax.
            ranked = (
                scores / self.temperature - torch.empty_like(scores).exponential_().clamp(min=1e-30).log()
            )
        best = ranked.topk(min(self.width, scores.shape[1]), 1).indices
        offers: dict[int, list[tuple[float, int, int]]] = defaultdict(list)
        for row, (each, tokens, gains) in enumerate(
            zip(live, best.tolist(), scores.gather(1, best).tolist(), strict=True)
        ):
            offers[each.owner] += [
                (each.score + gain, row, token) for token, gain in zip(tokens, gains, strict=True)
            ]
        extended, parents = [], []
        for owner, offered in offers.items():
            results = ended[owner]
            for score, row, token in sorted(offered, reverse=True)[: self.width]:
                # Scores only fall, so what is already behind the results will stay there.
                if score <= (results[-1].score if len(results) == self.wanted else -math.inf):
                    break
                if token == END:
                    results.append(live[row]._replace(score=score))
                    results[:] = sorted(results, key=lambda each: -each.score)[: self.wanted]
                else:
                    state = self.constraint.after(live[row].state, token)
                    extended.append(Hypothesis(score, (*live[row].tokens, token), owner, state))
                    parents.append(row)
        return extended, parents
