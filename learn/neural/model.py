"""A trained network as a `Model`, and its file."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from ...data.examples import Examples
from ...grammar.errors import SemparseError
from ..model import Model
from ..modelfile import Stored
from ..parser import KIND as PARSER_KIND
from ..parser import Parser
from ..reports import Evaluation
from .encoders.base import Trees
from .heads import Task
from .items import read_items
from .metrics import compare, compare_parses
from .network import SentenceNetwork
from .prediction import Prediction, predict
from .predictor import Predictor
from .sentences import Reader, Sentence
from .settings import Settings
from .trainer import device
from .vocabulary import Vocabulary, restore_vocabulary

KIND = "neural"
_BETWEEN_PAIR = re.compile(r"\t|\|\|\|")
_PARSER = "parser/"


@dataclass(frozen=True)
class NeuralModel(Model[Prediction]):
    settings: Settings
    task: Task
    reader: Reader
    vocabulary: Vocabulary = field(repr=False)
    productions: Sequence[str] = field(repr=False)
    network: Predictor = field(repr=False)

    @property
    def _trees(self) -> Trees:
        return self.network.sentences.encoder.trees

    def parse_batch(self, texts: Sequence[str], k: int = 1) -> list[Prediction]:
        """The sentences of a pair are set apart by a tab or by `|||`."""
        inputs, errors = self._read(texts, self.task.paired)
        guesses = self.network.guess(inputs)
        return [predict(self.task, *each, k) for each in zip(texts, inputs, guesses, errors, strict=True)]

    def embed(self, texts: Sequence[str]) -> tuple[NDArray[np.float32], list[str | None]]:
        """A row for each sentence, and for each why it could not be read, if so: its row is then zeros."""
        inputs, errors = self._read(texts, paired=False)
        return self.network.embed(inputs), errors

    def measure(self, examples: Examples) -> Evaluation:
        items = read_items(examples, self.reader, self.task.paired, self._trees is Trees.ALWAYS)
        figures, mistakes = compare(self.task, items, self.network.guess([item.sentences for item in items]))
        if not figures:
            wanted = " or ".join(["label"] * bool(self.task.labels) + ["score"] * bool(self.task.scores))
            raise SemparseError(
                f"there is nothing to score the model on; add a {wanted} column", examples.name
            )
        if self.reader.parser:
            figures["coverage"] = sum(bool(item.sentences) for item in items) / len(items)
        if self._trees in (Trees.TO_TRAIN, Trees.LATENT):
            figures |= self._measure_parses(examples)
        return Evaluation({"examples": len(items), **figures}, mistakes)

    def stored(self) -> Stored:
        arrays = {name: weight.numpy(force=True) for name, weight in self.network.state_dict().items()}
        document: dict[str, Any] = {
            "settings": asdict(replace(self.settings, vectors=None)),  # A path would tell of the machine.
            "task": self.task._asdict(),
            "whole": sorted(self.reader.whole),
            "vocabulary": self.vocabulary.document(),
            "productions": self.productions,
        }
        if self.reader.parser:
            parser = self.reader.parser.stored()
            document["parser"] = parser.document
            arrays |= {_PARSER + name: array for name, array in parser.arrays.items()}
        return Stored(KIND, document, arrays)

    def _read(self, texts: Sequence[str], paired: bool) -> tuple[list[list[Sentence]], list[str | None]]:
        read = self.reader.tree_or_parsed if self._trees is Trees.ALWAYS else self.reader.plain
        inputs: list[list[Sentence]] = [[] for _ in texts]
        errors: list[str | None] = [None] * len(texts)
        for place, text in enumerate(texts):
            parts = _BETWEEN_PAIR.split(text.strip()) if paired else [text]
            try:
                if paired and len(parts) != 2:
                    raise SemparseError("this model compares two sentences; put a tab or ||| between them")
                inputs[place] = [read(part) for part in parts]
            except SemparseError as error:
                errors[place] = str(error)
        return inputs, errors

    def _measure_parses(self, examples: Examples) -> dict[str, float]:
        """Figures on the rows that have trees."""
        rows = [row for row in examples.rows if row.tree and (row.tree2 or not self.task.paired)]
        if not rows or self.settings.transitions == "random":
            return {}
        items = read_items(examples.subset(rows), self.reader, self.task.paired, trees=True)
        led = self.network.guess([item.sentences for item in items])
        own = self.network.guess([[Sentence(s.words) for s in item.sentences] for item in items])
        given = compare(self.task, items, led)[0]
        shown = {
            f"{name}_given_trees": given[name] for name in ("label_accuracy", "pearson") if name in given
        }
        return shown | compare_parses(items, own, led)


def restore(stored: Stored) -> NeuralModel:
    document = stored.document
    settings, task = Settings(**document["settings"]), Task(**document["task"])
    vocabulary, productions = restore_vocabulary(document["vocabulary"]), document["productions"]
    arrays = {name: array for name, array in stored.arrays.items() if not name.startswith(_PARSER)}
    weights = {name: torch.from_numpy(array).float() for name, array in arrays.items()}
    table = weights["sentences.table.weight"]
    if len(table) != vocabulary.size or not all(weight.isfinite().all() for weight in weights.values()):
        raise ValueError("the weights are not finite, or do not fit the vocabulary")
    with torch.device("meta"):  # Nothing is allocated for sizes that the file only claims.
        network = Predictor(SentenceNetwork(vocabulary, table, settings, productions), task, settings)
    network.load_state_dict(weights, assign=True)
    reader = Reader(frozenset(document["whole"]), _parser(stored) if "parser" in document else None)
    return NeuralModel(settings, task, reader, vocabulary, productions, network.to(device()).eval())


def _parser(stored: Stored) -> Model[Any]:
    arrays = {name.removeprefix(_PARSER): a for name, a in stored.arrays.items() if name.startswith(_PARSER)}
    return Parser.restore(Stored(PARSER_KIND, stored.document["parser"], arrays))
