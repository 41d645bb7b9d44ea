"""How a SPINN learns to parse, whatever the objective."""

from torch import Tensor

from .encoders import encoder_named
from .encoders.base import Choices, Trees
from .encoders.spinn import reinforce
from .settings import Settings

GIVEN_WEIGHT = 4.0
"""The weight of the mean loss of a given tree's transitions, beside 1 for the objective's."""


def draws(settings: Settings) -> int:
    """How many times a batch holds each example: once for each tree that the encoder draws."""
    return settings.samples if encoder_named(settings.encoder).trees is Trees.LATENT else 1


def transition_loss(choices: Choices, losses: Tensor, settings: Settings) -> Tensor | float:
    """`losses` are the objective's, for the examples repeated `draws` times."""
    decisions = choices.free.sum().clamp(min=1)
    if encoder_named(settings.encoder).trees is Trees.TO_TRAIN:
        return -GIVEN_WEIGHT * choices.log_probabilities().sum() / decisions
    if settings.transitions == "random":
        return 0.0
    losses = losses.view(settings.samples, -1)
    drawn = choices.log_probabilities().view(*losses.shape, -1).sum(2)
    return reinforce(losses, drawn) - settings.entropy * choices.entropies().sum() / decisions
