"""A trained network as a `Model`, and its file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...data.examples import Examples
from ...grammar.errors import SemparseError
from ...grammar.shapes import from_json
from ..modelfile import Stored
from ..reports import Evaluation
from .base import EncoderModel, restored_parts
from .encoders.base import Trees
from .heads import Task
from .items import read_items
from .metrics import compare, compare_parses
from .prediction import Prediction, predict
from .predictor import Predictor
from .sentences import Sentence
from .settings import Settings

KIND = "neural"


@dataclass(frozen=True, kw_only=True)
class NeuralModel(EncoderModel[Prediction, Predictor]):
    kind = KIND
    task: Task

    def parse_batch(self, texts: Sequence[str], k: int = 1) -> list[Prediction]:
        """The sentences of a pair are set apart by a tab or by `|||`."""
        inputs, errors = self._read(texts, self.task.paired)
        guesses = self.network.guess(inputs)
        return [predict(self.task, *each, k) for each in zip(texts, inputs, guesses, errors, strict=True)]

    def measure(self, examples: Examples) -> Evaluation:
        items = read_items(examples, self.reader, self.task.paired, self._trees is Trees.ALWAYS)
        guesses = self.network.guess([item.sentences for item in items])
        figures, mistakes = compare(self.task, items, guesses)
        if not figures:
            wanted = " or ".join(["label"] * bool(self.task.labels) + ["score"] * bool(self.task.scores))
            raise SemparseError(
                f"there is nothing to score the model on; add a {wanted} column", examples.name
            )
        if self.reader.parser:
            figures["coverage"] = sum(bool(item.sentences) for item in items) / len(items)
        if self._trees in (Trees.TO_TRAIN, Trees.LATENT):
            figures |= self._measure_parses(examples)
        confidences = {
            item.row.line: float(guess.probabilities.max())
            for item, guess in zip(items, guesses, strict=True)
            if guess and self.task.labels and item.label is not None
        }
        return Evaluation({"examples": len(items), **figures}, mistakes, confidences)

    def _document(self) -> dict[str, Any]:
        return {"task": self.task._asdict()}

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
    settings, task = Settings(**stored.document["settings"]), Task(**stored.document["task"])
    task = Task(from_json(list[str], task.labels), from_json(list[float], task.scores), task.paired)
    parts = restored_parts(stored, settings, lambda sentences: Predictor(sentences, task, settings))
    return NeuralModel(task=task, **parts)
