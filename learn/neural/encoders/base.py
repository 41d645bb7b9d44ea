"""The one interface of every encoder."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import ClassVar, NamedTuple

from torch import Tensor, nn

from ..batches import Batch, Integers
from ..settings import Settings


class Trees(Enum):
    """When an encoder has to be given trees."""

    NEVER = auto()
    TO_TRAIN = auto()
    ALWAYS = auto()
    LATENT = auto()
    """Never, and it is shown none: it draws its own and learns from how well they serve."""


class Choices(NamedTuple):
    """A shift-reduce parser's transitions, each as [sentence, step]. Steps past the end are not `free`."""

    reduces: Tensor
    logits: Tensor
    """The log odds of reducing."""
    free: Tensor
    """Whether both transitions were legal."""

    def log_probabilities(self) -> Tensor:
        """[sentence]: of its whole sequence of transitions."""
        taken = nn.functional.logsigmoid(self.logits.where(self.reduces, -self.logits))
        return (taken * self.free).sum(1)

    def entropies(self) -> Tensor:
        """[sentence]: the sum over its steps."""
        each = nn.functional.softplus(self.logits) - self.logits * self.logits.sigmoid()
        return (each * self.free).sum(1)


class Encoding(NamedTuple):
    vectors: Tensor
    """[sentence, size]"""
    states: Tensor
    """[row, state_size]: the sentence matrices end to end, a row for each word or for each node of a tree."""
    counts: Integers
    """How many rows of `states` each sentence has."""
    choices: Choices | None = None


class Encoder(nn.Module):
    trees: ClassVar[Trees] = Trees.NEVER
    options: ClassVar[Sequence[str]] = ()
    """The settings that only this kind of encoder heeds."""
    perturbation: ClassVar[float] = 0.0
    """How far adversarial training moves word vectors, relative to their norm and to the dropout rate."""

    def __init__(self, width: int, settings: Settings, productions: Sequence[str] = ()) -> None:
        """`width` is that of word vectors, and `productions` are those of the training trees."""
        super().__init__()
        self.size = self.state_size = settings.size
        self.build(width, settings, productions)

    def build(self, width: int, settings: Settings, productions: Sequence[str]) -> None:
        """Make the layers, and set `size` and `state_size` if they are not those of the settings."""
        raise NotImplementedError

    def forward(self, words: Tensor, batch: Batch) -> Encoding:
        """`words` is [word, width]. No sentence's encoding depends on the others in its batch."""
        raise NotImplementedError
