"""Train an encoder for a parser: through the chart with the sparse learner's own losses, or over its best readings."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from random import Random
from typing import Generic, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ....grammar.chart.chart import Chart, Counts, Scores
from ...linear import Linear
from ...losses import Hinge, Outcome, likelihood
from ...recombination import Recombiner
from ...supervision import Target
from ..batches import shuffled_batches
from ..sentences import Sentence
from ..settings import Settings
from ..trainer import N
from .network import TokenNetwork
from .trees import TreeNetwork

Loss = Callable[[Target, Scores, Counts], Outcome | None]
EFFORT = 200
GUIDANCE = 0.3
"""At most this share of the sparse token scores is heard in training. They fit the examples already, so in full they
would leave nothing to learn; with none, the encoder could settle on other words for the same meanings."""
RECOMBINED, MOST_RECOMBINED = 2, 3000
"""How many recombined examples join each real one in an epoch, and how many at most."""


class Judged(Generic[N]):
    """Keeps the last epoch, or with a dev set the last of the best."""

    def __init__(self, settings: Settings, judge: Callable[[N], float] | None) -> None:
        self.settings, self.judge, self.epoch = settings, judge, 1
        self.right: list[bool] = []

    def validate(self, network: N) -> tuple[float, Mapping[str, float]]:
        figures = {"accuracy": sum(self.right) / len(self.right)}
        figures |= {"dev accuracy": self.judge(network)} if self.judge else {}
        self.epoch, self.right = self.epoch + 1, []
        return figures.get("dev accuracy", 0.0) + 1e-9 * self.epoch, figures


def chart_loss(loss: Loss, target: Target, base: Scores, tokens: Tensor) -> tuple[Tensor, bool]:
    """The loss with `tokens` added to the base scores, and whether the parse is right.

    The counts that the chart gives are minus the gradient.
    """
    scores = base.with_tokens(base.tokens + tokens.numpy(force=True))
    counts = Counts.like(scores)
    outcome = loss(target, scores, counts) or Outcome(0.0, False)
    linearised = -(tokens * torch.from_numpy(counts.tokens * (outcome.loss > 0)).to(tokens)).sum()
    return linearised - linearised.detach() + outcome.loss, outcome.right


class ChartObjective(Judged[TokenNetwork]):
    """The likelihood as a warm start, and the latent hinge loss in the last quarter of the epochs."""

    def __init__(
        self,
        linear: Linear,
        targets: Sequence[Target],
        hinge: Hinge,
        settings: Settings,
        judge: Callable[[TokenNetwork], float] | None,
    ) -> None:
        super().__init__(settings, judge)
        self.linear, self.hinge, self.random = linear, hinge, Random(settings.seed)
        self.rules = Scores(linear.rule_scores(), np.zeros((0, 0)))
        self.attributes = {id(targets[0].batch): linear.vocabulary.attributes(targets[0].batch)}
        for target in targets:  # The sparse model does the searching, once.
            if (
                target.searched
                and (chart := Chart(linear.grammar.tables, self.sparse(target), target.hits)).parses
            ):
                target.fixed, target.searched = target.forest(chart, EFFORT), False
        self.targets = [target for target in targets if target.fixed and not target.trivial] or list(targets)
        known = (target for target in self.targets if target.form is not None)
        self.recombiner = Recombiner(linear.grammar, ((target, self.sparse(target)) for target in known))

    def sparse(self, target: Target) -> Scores:
        start, end = target.batch.token_offsets[target.index : target.index + 2]
        own = self.attributes[id(target.batch)][start:end]
        return self.rules.with_tokens(self.linear.token_scores(own, np.array([0, end - start], np.int32)))

    def batches(self, random: Random) -> Sequence[Sequence[Target]]:
        count = min(RECOMBINED * len(self.targets), MOST_RECOMBINED)
        if more := self.recombiner.sample(count, random):
            self.attributes[id(more[0].batch)] = self.linear.vocabulary.attributes(more[0].batch)
        worded = [target for target in [*self.targets, *more] if target.sentence.tokens]
        return shuffled_batches(
            worded, lambda each: len(each.sentence.tokens), self.settings.batch_size, random
        )

    def loss(self, network: TokenNetwork, items: Sequence[Target]) -> Tensor:
        sentences = [target.sentence for target in items]
        scores = network(network.encoder(sentences)).split([len(each.tokens) for each in sentences])
        warm = 4 * self.epoch <= 3 * (self.settings.epochs or 0)
        loss: Loss = partial(likelihood, effort=EFFORT) if warm else self.hinge
        losses = []
        for target, tokens in zip(items, scores, strict=True):
            base = self.rules.with_tokens(self.random.uniform(0, GUIDANCE) * self.sparse(target).tokens)
            value, right = chart_loss(loss, target, base, tokens)
            losses.append(value)
            self.right.append(right)
        return torch.stack(losses).mean()


class Choice(NamedTuple):
    """One example's candidates, of which some are right and some wrong."""

    trees: Sequence[Sentence]
    right: Sequence[bool]


class RankingObjective(Judged[TreeNetwork]):
    """The latent hinge loss over each list. The chart's scores are left out, since they fit these examples."""

    def __init__(
        self, choices: Sequence[Choice], settings: Settings, judge: Callable[[TreeNetwork], float] | None
    ) -> None:
        super().__init__(settings, judge)
        self.choices = choices

    def batches(self, random: Random) -> Sequence[Sequence[Choice]]:
        size = self.settings.batch_size
        return shuffled_batches(self.choices, lambda choice: len(choice.trees[0].words), size, random)

    def loss(self, network: TreeNetwork, items: Sequence[Choice]) -> Tensor:
        scores = network([tree for choice in items for tree in choice.trees])
        leads = []
        for choice, each in zip(items, scores.split([len(choice.trees) for choice in items]), strict=True):
            right = torch.tensor(choice.right, device=each.device)
            leads.append(each[right].max() - each[~right].max())
        self.right += [lead.item() > 0 for lead in leads]
        return (1 - torch.stack(leads)).relu().mean()
