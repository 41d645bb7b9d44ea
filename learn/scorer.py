"""What a neural encoder adds to a parser's sparse scores. Those that exist are in `neural/scoring/`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..grammar.syntax.scanner import Batch
from ..grammar.syntax.tables import Floats
from .modelfile import Stored
from .parses import Parse


class Opinion(NamedTuple):
    tokens: Floats
    """(tokens, roles) Added to the chart's scores."""
    familiar: NDArray[np.bool_]
    """(sentences,) Whether each is close in meaning to the training examples, whatever its words."""


class Scorer(ABC):
    reranks: ClassVar[bool] = False

    def opinion(self, batch: Batch) -> Opinion | None:
        """None if it has no say in the chart."""
        return None

    def bonuses(self, parses: Sequence[Parse]) -> Sequence[float]:
        """What it adds to the score of each whole reading, if it `reranks`."""
        return [0.0] * len(parses)

    @abstractmethod
    def stored(self) -> Stored: ...
