"""The one training loop. What is learned is the business of an `Objective`."""

import copy
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from random import Random
from typing import Any, Protocol, TypeVar

import torch
from torch import Tensor, nn

from ..reports import Progress
from .settings import Settings
from .updates import Updater

N = TypeVar("N", bound=nn.Module)
N_contra = TypeVar("N_contra", bound=nn.Module, contravariant=True)

MOST_EPOCHS = 40
PATIENCE = 3
"""Without a set number of epochs, training ends after this many in a row bring nothing better."""
LEAST_STEPS = 60
"""A small file is gone through again until an epoch has this many updates."""


class Objective(Protocol[N_contra]):
    def batches(self, random: Random) -> Sequence[Sequence[Any]]:
        """One pass over the training data."""

    def loss(self, network: N_contra, items: Sequence[Any]) -> Tensor: ...

    def validate(self, network: N_contra) -> tuple[float, Mapping[str, float]]:
        """A merit, of which more is better, and the figures to show."""


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Repeatable random numbers that leave the caller's own undisturbed."""
    with torch.random.fork_rng(range(torch.cuda.device_count())):
        torch.manual_seed(seed)
        yield


def fit(
    network: N,
    objective: Objective[N],
    settings: Settings,
    progress: Progress,
    keep: Callable[[N], None] = lambda _: None,
    most_epochs: int = MOST_EPOCHS,
    patience: int = PATIENCE,
) -> N:
    """Train, and return the best epoch's network. `keep` is given each network that is the best so far."""
    random = Random(settings.seed)
    averaged = copy.deepcopy(network).eval()
    updater = Updater(network.train(), averaged, settings.learning_rate)
    best, best_merit, best_epoch = averaged, -math.inf, 0
    for epoch in count(1):
        batches = list(objective.batches(random))
        while len(batches) < LEAST_STEPS:
            batches += objective.batches(random)
        progress.start(f"epoch {epoch}", sum(map(len, batches)))
        total = 0.0
        for items in batches:
            loss = objective.loss(network, items)
            updater.step(loss)
            total += loss.item()
            progress.advance(len(items))
        merit, figures = objective.validate(averaged)
        if merit > best_merit:
            best, best_merit, best_epoch = copy.deepcopy(averaged), merit, epoch
            keep(best)
        progress.epoch(epoch, {"loss": total / len(batches), **figures})
        if epoch == (settings.epochs or min(most_epochs, best_epoch + patience)):
            break
    progress.note(f"kept epoch {best_epoch} of {epoch}")
    return best
