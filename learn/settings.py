"""The options of a training run."""

import math
from dataclasses import dataclass

from ..grammar.errors import SemparseError

SUPERVISIONS = ("derivation", "logical-form", "denotation")
"""Most informative first."""
CHOICES = {
    "supervision": (None, *SUPERVISIONS),
    "optimizer": ("adagrad", "sgd"),
    "feature_set": ("default", "lecture"),
    "cost": (None, "label", "meaning"),
}


@dataclass(frozen=True)
class Settings:
    supervision: str | None = None
    """What to learn from. None means the most informative column that the data has."""
    epochs: int | None = None
    """Passes over the data. None stops when they no longer help."""
    seed: int = 0
    optimizer: str = "adagrad"
    """`sgd` is the lecture's SGD(T, eta): zero weights, a fixed step, the 0/1 cost, no warm start or averaging."""
    eta: float | None = None
    """The step size."""
    feature_set: str = "default"
    """`lecture` keeps only each word with its meaning, and the label at the top."""
    cost: str | None = None
    """The hinge loss's margin: 1 for a wrong `meaning`, or 1 for each wrong `label`. None picks one."""

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise SemparseError(f"{name} must be one of {', '.join(filter(None, choices))}")
        if (self.epochs is not None and self.epochs < 1) or self.seed < 0:
            raise SemparseError("epochs must be 1 or more, and seed 0 or more")
        if self.eta is not None and not 0 < self.eta < math.inf:
            raise SemparseError("eta must be a number above 0")

    @property
    def plain(self) -> bool:
        return self.optimizer == "sgd"
