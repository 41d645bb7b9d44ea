"""What every trained model offers, whether it is a grammar with weights or a neural network."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Generic, NamedTuple, Protocol, TypeVar

from ..data.examples import Data, Examples, read_examples
from ..data.files import StrPath
from .modelfile import Stored, write_model
from .reports import Curve, Evaluation

BATCH = 1024
T = TypeVar("T")


class Branch(NamedTuple):
    """A node of a tree to draw."""

    name: str
    meaning: str
    words: str
    children: Sequence["Branch"]


class Result(Protocol):
    """A model's reading of one line of input."""

    @property
    def utterance(self) -> str: ...

    @property
    def error(self) -> str | None:
        """Why there is no reading, or None if there is one."""

    @property
    def alternatives(self) -> Sequence["Result"]:
        """Further distinct readings, best first."""

    def as_dict(self) -> dict[str, object]:
        """The line of `--format jsonl`."""

    def cells(self) -> list[str]:
        """The cells that follow the utterance in `--format tsv`; as many when there is no reading."""

    def text(self) -> str:
        """The line of `--format text`; empty when there is no reading."""

    def tree(self) -> Branch | None:
        """What `--format tree` draws, if the model builds trees."""


def as_record(result: Result, k: int) -> dict[str, object]:
    """The line of `--format jsonl` with `-k`."""
    record = result.as_dict()
    if k > 1:
        record["alternatives"] = [other.as_dict() for other in result.alternatives]
    return record


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


R = TypeVar("R", bound=Result, covariant=True)


class Model(ABC, Generic[R]):
    @abstractmethod
    def parse_batch(self, texts: Sequence[str], k: int = 1) -> Sequence[R]:
        """One result for each text. A bad text gives a result with an `error`, and never raises."""

    @abstractmethod
    def measure(self, examples: Examples) -> Evaluation: ...

    @abstractmethod
    def stored(self) -> Stored: ...

    def usual_column(self) -> str:
        """What an unclear second column is taken for, in a test file with no header."""
        return "label"

    def curve(self) -> Curve:
        """The figures of each epoch of training."""
        return []

    def parse(self, text: str, k: int = 1) -> R:
        """The best reading of a text, with up to `k - 1` alternatives."""
        return self.parse_batch([text], k)[0]

    def parse_many(self, texts: Iterable[str], k: int = 1) -> Iterator[R]:
        """As `parse`, for any number of texts: much faster than a loop, and in constant memory."""
        for batch in batched(texts, BATCH):
            yield from self.parse_batch(batch, k)

    def evaluate(self, data: Data) -> Evaluation:
        """Score the model on a file of examples, or on rows given as dictionaries."""
        examples = read_examples(data, usual=self.usual_column())
        return self.measure(examples).completed(examples, self.curve())

    def save(self, path: StrPath) -> None:
        write_model(path, self.stored())
