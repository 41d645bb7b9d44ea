"""The sentence VAE of Bowman et al. (2016), and the language model that it has to match."""

import math
from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

import torch
from torch import Tensor

from ..batches import Batch
from ..encoders.base import Encoding
from ..layers import Linear
from ..trainer import seeded
from .autoencoders import LONGEST_WRITTEN, TextWriter, perplexity
from .decoder import Decoder
from .tokens import UNKNOWN
from .writer import Pair

IMPORTANCE_SAMPLES = 20
COLLAPSED = 1.0
"""Below this many nats of KL, z tells the decoder next to nothing."""


class Gaussian(NamedTuple):
    """q(z | x), with a diagonal covariance. Both are [sentence, latent]."""

    mean: Tensor
    log_sigma: Tensor

    def sample(self) -> Tensor:
        """z = μ + σ ε, so that gradients reach μ and σ."""
        return self.mean + self.log_sigma.exp() * torch.randn_like(self.mean)

    def divergences(self) -> Tensor:
        """[sentence, latent]: KL(q ‖ N(0, I)), a coordinate at a time."""
        return (self.mean.square() + (2 * self.log_sigma).expm1()) / 2 - self.log_sigma

    def log_ratios(self, z: Tensor) -> Tensor:
        """[sentence]: log q(z | x) - log p(z)."""
        noise = (z - self.mean) / self.log_sigma.exp()
        return ((z.square() - noise.square()) / 2 - self.log_sigma).sum(1)


class LanguageModel(TextWriter):
    """The VAE's decoder with z = 0. Its encoder has no weights of its own, and serves only `embed`."""

    defaults: ClassVar = {"encoder": "add", "dropout": 0.2, "batch_size": 128}
    budget = 5_000_000
    columns: ClassVar[Sequence[str]] = ()

    def build(self) -> None:
        self.decoder = Decoder(self._tokens(), self.settings.latent, self.settings)

    def prior(self, count: int) -> Tensor:
        return self.sentences.table.weight.new_zeros(count, self.settings.latent)

    def losses(self, pairs: Sequence[Pair], batch: Batch, encoding: Encoding, epochs: float) -> Tensor:
        return self._losses(self.prior(len(pairs)), pairs)

    def validate(self, pairs: Sequence[Pair]) -> tuple[float, Mapping[str, float]]:
        loss = self._total_loss(pairs)
        return -loss, {"perplexity": perplexity(loss, pairs)}

    def figures(self, pairs: Sequence[Pair]) -> dict[str, object]:
        tokens = self.decoder.tokens.number(word for pair in pairs for word in pair.source.words)
        return {**self._likelihoods(pairs), "vocabulary_coverage": 1 - tokens.count(UNKNOWN) / len(tokens)}

    def _likelihoods(self, pairs: Sequence[Pair]) -> Mapping[str, float]:
        loss = self._total_loss(pairs)
        return {"loss": loss / len(pairs), "perplexity": perplexity(loss, pairs)}

    @torch.inference_mode()
    def sample(self, count: int, temperature: float) -> list[list[str]]:
        return self._decode(self.prior(count), [LONGEST_WRITTEN] * count, temperature)


class Vae(LanguageModel):
    defaults: ClassVar = {**LanguageModel.defaults, "encoder": "lstm", "word_dropout": 0.05}
    options = ("word_dropout", "latent", "anneal", "free_bits")
    columns = ("text",)

    def build(self) -> None:
        super().build()
        self.code_size = self.settings.latent
        self.inference = Linear(self.sentences.encoder.size, 2 * self.code_size)

    def prior(self, count: int) -> Tensor:
        return super().prior(count).normal_()

    def posterior(self, encoding: Encoding) -> Gaussian:
        mean, log_sigma = self.inference(encoding.vectors).chunk(2, 1)
        return Gaussian(mean, log_sigma.clamp(-8, 4))

    def codes(self, encoding: Encoding) -> Tensor:
        return self.posterior(encoding).mean

    def losses(self, pairs: Sequence[Pair], batch: Batch, encoding: Encoding, epochs: float) -> Tensor:
        """Minus the bound, but for annealing and for free bits (Kingma et al. 2016)."""
        posterior = self.posterior(encoding)
        divergences = posterior.divergences()
        charged = divergences.mean(0) > self.settings.free_bits / self.code_size
        weight = min(1.0, epochs / self.settings.anneal) if self.settings.anneal else 1.0
        return self._losses(posterior.sample(), pairs) + weight * (divergences * charged).sum(1)

    def validate(self, pairs: Sequence[Pair]) -> tuple[float, Mapping[str, float]]:
        figures = self._likelihoods(pairs, samples=1)
        return -figures["bound"], {name: figures[name] for name in ("reconstruction", "kl", "bound")}

    def warning(self, figures: Mapping[str, float]) -> str:
        if figures["kl"] >= COLLAPSED:
            return ""
        return (
            f"the posterior has collapsed: KL is {figures['kl']:.2f} nats a sentence, so the decoder all but "
            "ignores z; raise --free-bits, --anneal or --word-dropout"
        )

    @torch.inference_mode()
    def _likelihoods(self, pairs: Sequence[Pair], samples: int = IMPORTANCE_SAMPLES) -> Mapping[str, float]:
        """In nats a sentence. `loss` estimates -log p(x), with q(z | x) as the proposal."""
        reconstruction = kl = loss = 0.0
        with seeded(0):
            for part, _, encoding in self._encoded(pairs):
                posterior = self.posterior(encoding)
                draws = [posterior.sample() for _ in range(samples)]
                losses = torch.stack([self._losses(z, part) for z in draws])  # [sample, sentence]
                weights = -losses - torch.stack([posterior.log_ratios(z) for z in draws])
                reconstruction += losses.mean(0).sum().item()
                kl += posterior.divergences().sum().item()
                loss -= (weights.logsumexp(0) - math.log(samples)).sum().item()
        totals = {"reconstruction": reconstruction, "kl": kl, "bound": reconstruction + kl, "loss": loss}
        return {name: total / len(pairs) for name, total in totals.items()} | {
            "perplexity": perplexity(loss, pairs)
        }
