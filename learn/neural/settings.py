"""The choices that shape a network and its training."""

from dataclasses import dataclass, fields
from typing import Any, Self

from ...grammar.errors import SemparseError

MAX_SIZE = 2048
MAX_SAMPLES = 64


@dataclass(frozen=True)
class Settings:
    encoder: str
    seed: int = 0
    epochs: int | None = None
    """None trains until the dev figure stops improving."""
    size: int = 128
    """The width of hidden states, and of word vectors that start at random."""
    batch_size: int = 64
    learning_rate: float = 0.004
    dropout: float = 0.4
    hold_out: float = 0.1
    """The share of the rows that chooses the best epoch, if there is no dev file."""
    vectors: str | None = None
    """Where word vectors start: a text file, or a Hugging Face model's name or folder."""
    align: bool = False
    """Compare a pair word by word, as well as vector with vector."""
    productions: bool = False
    """Condition composition on the tags of a node and its children."""
    derivations: str = "best"
    """Which of a parser's derivations to train on."""
    transitions: str = "learned"
    """`random` is the control for `rl-spinn`: the same network, with a coin for a policy."""
    samples: int = 4
    """How many trees `rl-spinn` draws for each sentence."""
    entropy: float = 0.1
    """The reward of `rl-spinn` for keeping its choices open."""

    def __post_init__(self) -> None:
        for name, holds, wanted in self._checks():
            if not holds:
                raise SemparseError(f"{flag(name)} must be {wanted}, not {getattr(self, name)}")

    def _checks(self) -> list[tuple[str, bool, str]]:
        return [
            ("seed", 0 <= self.seed < 2**63, "a whole number from 0"),
            ("epochs", self.epochs is None or self.epochs >= 1, "at least 1"),
            ("size", 2 <= self.size <= MAX_SIZE, f"from 2 to {MAX_SIZE}"),
            ("batch_size", self.batch_size >= 1, "at least 1"),
            ("learning_rate", 0 < self.learning_rate <= 1, "above 0 and at most 1"),
            ("dropout", 0 <= self.dropout < 1, "at least 0 and below 1"),
            ("hold_out", 0 <= self.hold_out <= 0.5, "from 0 to 0.5"),
            ("derivations", self.derivations in ("best", "sample"), "best or sample"),
            ("transitions", self.transitions in ("learned", "random"), "learned or random"),
            ("samples", 2 <= self.samples <= MAX_SAMPLES, f"from 2 to {MAX_SAMPLES}"),
            ("entropy", 0 <= self.entropy <= 10, "from 0 to 10"),
        ]

    @classmethod
    def from_options(cls, **options: Any) -> Self:
        names = [field.name for field in fields(cls)]
        if unknown := sorted(options.keys() - names):
            raise SemparseError(f"an encoder has no option {unknown[0]}; the options are {', '.join(names)}")
        return cls(**options)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")
