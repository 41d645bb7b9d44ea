"""A network that learned from plain text, as a `Model`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from ....data.examples import Data, Examples
from ....data.texts import read_sentences
from ....grammar.errors import SemparseError
from ...evaluation.statistics import pearson, ranks
from ...modelfile import Stored
from ...reports import Evaluation
from ..base import EncoderModel, restored_parts
from ..encoders.base import Trees
from ..items import read_items
from ..network import INFERENCE_BATCH
from ..sentences import Sentence, join_words
from ..trainer import seeded
from .autoencoders import Autoencoder, SkipThought, TextWriter
from .corpus import text_pairs
from .results import Rewriting
from .settings import WriterSettings
from .unfolding import RecursiveAutoencoder
from .variational import LanguageModel, Vae

KIND = "text"
TEXT_WRITERS: dict[str, type[TextWriter]] = {
    "autoencoder": Autoencoder,
    "recursive-autoencoder": RecursiveAutoencoder,
    "skip-thought": SkipThought,
    "vae": Vae,
    "language-model": LanguageModel,
}
_READS_NOTHING = "a language model writes from no sentence; sample from it with: semparse generate -m MODEL"


@dataclass(frozen=True, kw_only=True)
class TextModel(EncoderModel[Rewriting, TextWriter]):
    kind = KIND

    def parse_batch(self, texts: Sequence[str], k: int = 1) -> list[Rewriting]:
        """Each text as the decoder writes it back from its vector; for skip-thought, its neighbours."""
        if not self.network.columns:
            return [Rewriting(text, {}, _READS_NOTHING) for text in texts]
        inputs, errors = self._read(texts)
        read = [sentences for sentences in inputs if sentences]
        written = self._write(self.network.embed(read), [sentences[0] for sentences in read])
        nothing = dict.fromkeys(self.network.columns)
        return [
            Rewriting(text, nothing if error else next(written), error)
            for text, error in zip(texts, errors, strict=True)
        ]

    def sample(self, count: int, seed: int = 0, temperature: float = 1.0) -> Iterator[str]:
        """New sentences. At a temperature of 0, each is the likeliest words for a z drawn from the prior."""
        network, random = self.network, Random(seed)
        if not isinstance(network, LanguageModel):
            raise SemparseError(
                f"a model trained with --objective {network.settings.objective} has no prior to sample from; "
                "give it a sentence, or train with --objective vae"
            )
        if not (temperature == 0 or 0.001 <= temperature <= 1000):
            raise SemparseError(f"--temperature must be 0, or from 0.001 to 1000, not {temperature}")

        def sentences() -> Iterator[str]:
            for done in range(0, count, INFERENCE_BATCH):
                with seeded(random.getrandbits(63)):
                    batch = network.sample(min(INFERENCE_BATCH, count - done), temperature)
                yield from map(join_words, batch)

        return sentences()

    def interpolate(self, first: str, last: str, count: int = 10) -> list[Rewriting]:
        """What is written at `count` evenly spaced points, from one sentence's vector to the other's."""
        inputs, errors = self._read([first, last])
        if error := errors[0] or errors[1] or (None if self.network.columns else _READS_NOTHING):
            raise SemparseError(error)
        if not 2 <= count <= 1000:
            raise SemparseError(f"an interpolation has from 2 to 1000 points, not {count}")
        start, end = self.network.embed(inputs)
        nearer = [int(2 * place >= count) for place in range(count)]
        written = self._write(np.linspace(start, end, count), [inputs[side][0] for side in nearer])
        return [Rewriting((first, last)[side], texts) for side, texts in zip(nearer, written, strict=True)]

    def evaluate(self, data: Data) -> Evaluation:
        """Score the model on plain text, or on pairs with a `score`."""
        examples = read_sentences(data)
        return self.measure(examples).completed(examples, self.curve())

    def measure(self, examples: Examples) -> Evaluation:
        trees = self._trees is Trees.ALWAYS
        if examples.has("utterance2") and examples.has("score"):
            return self._correlate(examples.subset(row for row in examples.rows if row.score), trees)
        pairs = text_pairs(type(self.network), examples, self.reader, trees)
        figures = {"examples": len(pairs), **self.network.figures(pairs)}
        return Evaluation(
            figures | {"coverage": len(pairs) / len(examples.rows)} if self.reader.parser else figures
        )

    def _correlate(self, examples: Examples, trees: bool) -> Evaluation:
        """Of the cosine of each pair's vectors with its score."""
        items = read_items(examples, self.reader, paired=True, trees=trees)
        u, v = (
            torch.from_numpy(self.network.embed([item.sentences[n : n + 1] for item in items]))
            for n in (0, 1)
        )
        have, want = torch.cosine_similarity(u, v).double().numpy(), np.array([item.score for item in items])
        correlations = {"pearson": pearson(have, want), "spearman": pearson(ranks(have), ranks(want))}
        return Evaluation({"examples": len(items), **correlations})

    def _document(self) -> dict[str, Any]:
        return {"tokens": self.network.counts}

    def _write(self, codes: NDArray[np.float32], like: Sequence[Sentence]) -> Iterator[dict[str, str | None]]:
        written = self.network.write(self.network.sentences.batch([]).tensor(codes), like) if like else []
        return (dict(zip(self.network.columns, map(join_words, each), strict=True)) for each in written)


def restore_text_model(stored: Stored) -> TextModel:
    settings, counts = WriterSettings(**stored.document["settings"]), stored.document["tokens"]
    writer = TEXT_WRITERS[settings.objective]
    return TextModel(
        **restored_parts(stored, settings, lambda sentences: writer(sentences, counts, settings))
    )
