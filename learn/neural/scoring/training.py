"""Give a trained parser an encoder."""

import copy
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from ....grammar.errors import SemparseError
from ...model import Model
from ...parser import Parser
from ...reranking import candidates
from ...scorer import Scorer
from ...trainer import Trainer
from ..encoders import ENCODERS, encoder_named
from ..encoders.base import Trees
from ..sentences import Sentence
from ..settings import Settings, flag
from ..starting import inherited, starting_network
from ..trainer import device, fit, seeded
from .network import OwnEncoder
from .objectives import ChartObjective, Choice, RankingObjective
from .tokens import TokenScorer, token_network
from .transformer import Transformer
from .trees import TreeNetwork, TreeScorer, tree_of

OPTIONS = ("epochs", "batch_size", "learning_rate", "dropout", "size", "vectors", "init")
"""The options of `train` that go to the encoder. The last three are only for our own encoders."""
PRETRAINED_SHARES, OWN_SHARES = (0.7, 0.45), (0.8, 0.3)
"""How much the sparse token scores count in the end, and how much the encoder's."""
EPOCHS = 4
LARGE = 3000
"""From this many examples on, batches are twice the size."""
Judge = Callable[[Parser], float] | None


class Scoring:
    """Made before the sparse model is trained, so that a bad name or option is told at once."""

    def __init__(
        self, encoder: str | None, seed: int, init: Model[Any] | None = None, **options: Any
    ) -> None:
        self.init, self.given = init, inherited(init, options | ({"encoder": encoder} if encoder else {}))
        name = self.given["encoder"]
        pretrained = name not in ENCODERS and ("/" in name or Path(name).is_dir())
        if pretrained:
            if idle := [option for option in ("size", "vectors") if option in options]:
                raise SemparseError(f"a pretrained encoder has its own {idle[0]}; leave out {flag(idle[0])}")
            self.given = {"dropout": 0.1} | self.given | {"encoder": Path(name).name}
        elif encoder_named(name).trees is Trees.LATENT:
            raise SemparseError(f"{name} draws its own trees, so it cannot score a parser's; use spinn")
        self.settings = Settings.from_options(
            **{"epochs": EPOCHS, "batch_size": 16, "seed": seed} | self.given
        )
        with seeded(seed):
            self.transformer = Transformer.fetch(name) if pretrained else None

    def __call__(self, parser: Parser, trainer: Trainer, judge: Judge) -> Scorer | None:
        """Train the encoder. This also turns the parser's own token scores down, to make room for it."""
        settings = self.settings
        if len(trainer.targets) >= LARGE and "batch_size" not in self.given:
            settings = replace(settings, batch_size=2 * settings.batch_size)
        trainer.progress.note(f"Training the encoder {settings.encoder}.")
        with seeded(settings.seed):
            if self.transformer or encoder_named(settings.encoder).trees is Trees.NEVER:
                return self._for_chart(parser, trainer, settings, judge)
            return self._for_trees(parser, trainer, replace(settings, productions=True), judge)

    def _for_chart(self, parser: Parser, trainer: Trainer, settings: Settings, judge: Judge) -> Scorer:
        sentences = [target.sentence for target in trainer.targets if target.sentence.tokens]
        encoder = self.transformer or OwnEncoder(
            *starting_network(
                settings, [Sentence(each.tokens) for each in sentences], trainer.progress, self.init
            )
        )
        alone, (sparse_share, share) = (
            copy.copy(parser.linear),
            PRETRAINED_SHARES if self.transformer else OWN_SHARES,
        )
        alone.weights = alone.weights.copy()
        parser.linear.table[:] *= sparse_share
        judging = _judging(
            parser, judge, lambda network: TokenScorer(network, alone.columns, settings, share)
        )
        objective = ChartObjective(alone, trainer.targets, trainer.hinge, settings, judging)
        network = fit(token_network(encoder, alone, settings.dropout), objective, settings, trainer.progress)
        with torch.no_grad():
            for weight in network.parameters():
                weight.copy_(weight.half())  # As the model file will hold it.
        scorer = TokenScorer(network, alone.columns, settings, share)
        if self.transformer:
            scorer.survey(sentences)
        return scorer

    def _for_trees(self, parser: Parser, trainer: Trainer, settings: Settings, judge: Judge) -> Scorer | None:
        choices = [
            Choice([tree_of(parse) for parse, _ in each], [right for _, right in each])
            for each in candidates(parser, trainer.targets)
            if len({right for _, right in each}) == 2
        ]
        if not choices:
            trainer.progress.note(
                "No example has both a right and a wrong reading, so there is nothing to rerank."
            )
            return None
        start = starting_network(
            settings, [t for choice in choices for t in choice.trees], trainer.progress, self.init
        )
        objective = RankingObjective(
            choices, settings, _judging(parser, judge, lambda n: TreeScorer(n, settings))
        )
        return TreeScorer(
            fit(TreeNetwork(*start).to(device()), objective, settings, trainer.progress), settings
        )


def _judging(parser: Parser, judge: Judge, scorer: Callable[[Any], Scorer]) -> Callable[[Any], float] | None:
    """From a judge of parsers, a judge of networks."""
    if judge is None:
        return None

    def judging(network: Any) -> float:
        trial = Parser(parser.linear, parser.executor)
        trial.scorer = scorer(network)
        return judge(trial)

    return judging
