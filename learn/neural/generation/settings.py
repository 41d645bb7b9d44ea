"""The further choices of an objective that writes."""

from dataclasses import dataclass

from ..settings import MAX_SIZE, Settings

MAX_BEAM = 100


@dataclass(frozen=True)
class WriterSettings(Settings):
    objective: str = "seq2seq"
    beam: int = 5
    """How many partial results `seq2seq` keeps."""
    latent: int = 32
    """The width of a VAE's z."""
    anneal: float = 2.0
    """Over how many epochs the weight of the KL term rises from 0 to 1."""
    free_bits: float = 5.0
    """The nats of KL that cost nothing, shared evenly among the coordinates of z."""
    word_dropout: float = 0.0
    """How often training hides the previous word from the decoder."""

    def _checks(self) -> list[tuple[str, bool, str]]:
        return [
            *super()._checks(),
            ("beam", 1 <= self.beam <= MAX_BEAM, f"from 1 to {MAX_BEAM}"),
            ("latent", 1 <= self.latent <= MAX_SIZE, f"from 1 to {MAX_SIZE}"),
            ("anneal", 0 <= self.anneal <= 1000, "from 0 to 1000"),
            ("free_bits", 0 <= self.free_bits <= 1000, "from 0 to 1000"),
            ("word_dropout", 0 <= self.word_dropout <= 1, "from 0 to 1"),
        ]
