"""One trainer for every kind of supervision: stochastic gradient descent on the latent hinge loss."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..grammar.chart.chart import Counts
from ..grammar.chart.jit import expect_work
from ..grammar.grammar import Grammar
from ..grammar.syntax.scanner import Batch
from ..grammar.syntax.splitting import COPY, FILLER, WORD
from ..grammar.syntax.tables import Ints
from .alignment import SAMPLE
from .features import (
    CONTEXT,
    LEXICAL,
    NEAR_CONTEXT,
    OWN_WORD,
    PAIR,
    UNKNOWN,
    Vocabulary,
    pieces,
    role_columns,
)
from .generative import add_frequencies
from .linear import Linear, Optimizer
from .losses import Hinge, LabelCost, likelihood
from .priors import Guess, best_guess, hinted_words, set_aligned, set_priors
from .reports import Progress
from .settings import Settings
from .supervision import Target

LECTURE_EPOCHS, LECTURE_ETA = 10, 0.1
ETA = 0.5
SEARCH_EPOCHS, SEARCH_ETA = 2, 0.2
"""For targets that grow: the passes that only find forms, and a step small enough to stay unsure between them."""
FAVOURED = 0.7
"""With a loss below this, an example's known forms have half of the probability, and no more are looked for."""
WARM_EPOCHS = 110
"""Divided by the square root of the number of examples."""
HINGE_EPOCHS = 2
PATIENCE = 3
DROPOUT = 0.25
SETTLED = 1000
"""This many examples in a row with no loss end an epoch."""
RESTART_EXAMPLES, MOST_RESTARTS = 200, 12
LEXICAL_ERRORS = 0.02
"""If lexical and rule features alone leave no more training errors than this, context is left out."""


class Figures(NamedTuple):
    loss: float
    accuracy: float
    unreachable: list[Target]


class Fit(NamedTuple):
    linear: Linear
    accuracy: float
    """On the dev set, or else in the last epoch."""
    loss: float
    """Summed over the warm start, after its first epochs: low where the data is explained quickly."""


class Trainer:
    def __init__(
        self,
        grammar: Grammar,
        batch: Batch,
        targets: Sequence[Target],
        settings: Settings,
        progress: Progress,
        judge: Callable[[Linear], float] | None = None,
    ) -> None:
        """`judge` gives the accuracy of some weights on a dev set."""
        self.grammar, self.batch, self.settings = grammar, batch, settings
        self.progress, self.judge = progress, judge
        self.targets = [target for target in targets if target.searched or target.growing or target.fixed]
        self.never = [target for target in targets if not (target.searched or target.growing or target.fixed)]
        self.growing = any(target.growing for target in self.targets)
        self.searching = self.growing or any(target.searched for target in self.targets)
        self.guesses: list[Guess] = []
        self.settled: set[Target] = set()
        """Growing targets whose known forms the weights favoured last time, so that no search is needed."""
        by_label = settings.cost == "label" if settings.cost else not (settings.plain or self.searching)
        self.hinge = Hinge(grammar, LabelCost(grammar) if by_label else None)
        self.random = np.random.default_rng(settings.seed)
        self.open = self.growing or any(role in (FILLER, COPY) for role, _ in grammar.compiled.roles)
        self.epoch = 0
        self.unreachable = self.never
        expect_work(2000 * len(targets))

    def train(self) -> Linear:
        settings, count = self.settings, len(self.targets)
        if self.growing and not (settings.plain or settings.epochs):
            self.explore()
        if settings.feature_set == "lecture" or settings.plain or self.open:
            return self.fit(context=settings.feature_set != "lecture").linear
        # Features that are not needed only cost accuracy on longer or stranger input.
        best = self.fit(context=False)
        if self.searching and (restarts := min(RESTART_EXAMPLES // count, MOST_RESTARTS)):
            self.progress.note(
                f"A few answers can be fitted for the wrong reasons, so trying {restarts} more starts."
            )
            shown, self.progress, epochs = self.progress, Progress(), self.epoch
            best = min(
                [best, *(self.fit(context=False, noise=1.0) for _ in range(restarts))],
                key=lambda fit: fit.loss,
            )
            self.progress, self.epoch = shown, epochs
        needed = max(LEXICAL_ERRORS, 4 / count)
        if best.accuracy >= 1 - needed or settings.epochs:
            return best.linear
        self.progress.note("Words alone leave training errors, so training again with their context.")
        richer = self.fit(context=True)
        return richer.linear if richer.accuracy > best.accuracy + needed else best.linear

    def explore(self) -> None:
        """Find right forms, and keep only those: weights that were learned on the way hold early mistakes."""
        self.start(context=self.settings.feature_set != "lecture")
        for _ in range(SEARCH_EPOCHS):
            figures = self.run_epoch(warm=True, curriculum=self.epoch == 0)
            self.epoch += 1
            report: dict[str, float | str] = {
                "loss": figures.loss,
                "objective": "search",
                "accuracy": figures.accuracy,
            }
            self.progress.epoch(self.epoch, report | {"unreachable": len(figures.unreachable)})
        found = [target for target in self.targets if target.fixed and not target.trivial]
        self.guesses = [best_guess(self.linear, target, self.attributes_of(target)) for target in found]

    def fit(self, context: bool, noise: float = 0.0) -> Fit:
        settings, count = self.settings, len(self.targets)
        self.start(context)
        if (
            noise
        ):  # A push towards another optimum, which is taken back so that it leaves no trace of its own.
            self.linear.table[:] = push = self.random.normal(0, noise, self.linear.table.shape)
            self.run_epoch(warm=True, curriculum=False)
            self.linear.table[:] -= push
        if settings.plain:
            warm, total = 0, settings.epochs or LECTURE_EPOCHS
        else:
            warm = int(np.clip(round(WARM_EPOCHS / max(count, 1) ** 0.5), 2, 20))
            total = settings.epochs or warm + HINGE_EPOCHS + (0 if self.open else 10)
            warm = min(warm, total - (total + 3) // 4)
        best, best_accuracy, stale, previous = None, -1.0, 0, -1.0
        warm_loss = 0.0
        for number in range(total):
            if number <= 1 or not self.open:
                self.optimizer.restart_average()
            figures = self.run_epoch(
                number < warm, curriculum=self.epoch == 0 and self.searching and not settings.plain
            )
            self.epoch += 1
            warm_loss += figures.loss if 1 < number < warm else 0
            report: dict[str, float | str] = {
                "loss": figures.loss,
                "objective": "likelihood" if number < warm else "hinge",
            }
            report |= {"accuracy": figures.accuracy, "unreachable": len(figures.unreachable)}
            accuracy = figures.accuracy
            if self.judge:
                current, self.linear.weights = self.linear.weights, self.optimizer.average()
                report["dev accuracy"] = accuracy = self.judge(self.linear)
                if accuracy >= best_accuracy and not settings.plain:
                    best, best_accuracy = self.linear.weights, accuracy
                self.linear.weights = current
            self.progress.epoch(self.epoch, report)
            self.unreachable = figures.unreachable
            stale = 0 if accuracy > max(previous, 0) or number < warm else stale + 1
            previous = max(previous, accuracy) if number >= warm else -1.0
            if settings.epochs or settings.plain:
                continue
            if number < warm and figures.accuracy == 1 and figures.loss < 0.02:
                warm = number + 1
            if number >= warm and (figures.loss == 0 or stale >= PATIENCE):
                break
        self.linear.weights = self.optimizer.average() if best is None else best
        del self.optimizer  # It is three times the size of the weights.
        if self.open and (self.growing or not self.searching) and not settings.plain and context:
            add_frequencies(self.linear, [(target, self.attributes_of(target)) for target in self.targets])
        self.linear.prune()
        return Fit(self.linear, max(accuracy, best_accuracy), warm_loss)

    def start(self, context: bool) -> None:
        settings, lecture = self.settings, self.settings.feature_set == "lecture"
        templates = LEXICAL if not context else NEAR_CONTEXT if self.growing else CONTEXT
        labels = [label for role, label in self.grammar.compiled.roles if role == WORD]
        aligning = (
            not settings.plain and self.open and all(target.form is not None for target in self.targets)
        )
        named = [piece for label in labels for piece in pieces(label)] if aligning or self.growing else []
        named += [word for word, _, _ in hinted_words(self.grammar)] if self.growing else []
        columns = len({column for each in role_columns(self.grammar, lecture) for column in each})
        vocabulary = Vocabulary.collect(
            [target.sentence for target in self.targets + self.never], templates, columns, named
        )
        self.linear = Linear(self.grammar, vocabulary, templates, lecture)
        self.attributes = vocabulary.attributes(self.batch)
        self.optimizer = Optimizer(
            self.linear,
            settings.eta or (LECTURE_ETA if settings.plain else SEARCH_ETA if self.growing else ETA),
            not settings.plain,
        )
        frequencies = np.bincount(self.attributes[:, OWN_WORD])[self.attributes[:, OWN_WORD]]
        self.dropping = DROPOUT / (DROPOUT + frequencies) if self.open and not settings.plain else None
        if aligning and labels:
            set_aligned(
                self.linear, [(each.form or "", self.attributes_of(each)) for each in self.targets[:SAMPLE]]
            )
        elif self.growing and not settings.plain:
            set_priors(self.linear, self.guesses)

    def attributes_of(self, target: Target, dropout: bool = False) -> Ints:
        """With dropout, a rare word sometimes poses as an unknown one, so that those get weights too."""
        start, end = self.batch.token_offsets[target.index : target.index + 2]
        own = self.attributes[start:end]
        if dropout and self.dropping is not None:
            dropped = self.random.random(end - start) < self.dropping[start:end]
            if dropped.any():
                own = own.copy()
                own[dropped, OWN_WORD], own[dropped, PAIR] = UNKNOWN, -1
                own[:-1][dropped[1:], PAIR] = -1
        return own

    def run_epoch(self, warm: bool, curriculum: bool) -> Figures:
        order = [self.targets[place] for place in self.random.permutation(len(self.targets))]
        if curriculum:  # A search succeeds on short sentences first, and they then guide it on longer ones.
            order.sort(key=lambda target: len(target.sentence.tokens))
        effort = int(np.clip(500_000 // max(len(order), 1), 50, 2000))
        total, right, seen, streak = 0.0, 0, 0, 0
        unreachable = dict.fromkeys(
            self.unreachable
        )  # An epoch that ends early keeps what the last one found.
        self.progress.start(f"epoch {self.epoch + 1}", len(order))
        for target in order:
            attributes = self.attributes_of(target, dropout=True)
            scores = self.linear.scores(attributes)
            counts = Counts.like(scores)
            if target.growing and target not in self.settled and not (target.trivial and self.epoch == 0):
                target.grow(scores)
            outcome = (
                likelihood(target, scores, counts, effort) if warm else self.hinge(target, scores, counts)
            )
            self.progress.advance(1)
            if outcome is None:
                unreachable[target] = None
                continue
            unreachable.pop(target, None)
            (self.settled.add if outcome.loss < FAVOURED else self.settled.discard)(target)
            if outcome.loss > 0:
                self.optimizer.step(attributes, counts)
            self.optimizer.time += 1
            total, right, seen = total + outcome.loss, right + outcome.right, seen + 1
            streak = (
                0 if outcome.loss > (0.05 if warm else 0) or curriculum or self.epoch == 0 else streak + 1
            )
            if streak == SETTLED and not (self.settings.plain or self.settings.epochs):
                break
        return Figures(total / max(seen, 1), right / max(seen, 1), list(unreachable))
