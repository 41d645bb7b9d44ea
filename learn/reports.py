"""What training and evaluation report, for any kind of model. The command line renders these."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

Curve = list[dict[str, float | int | str]]


class Progress:
    """Receives news of a training run. This base class ignores it."""

    def start(self, task: str, total: int) -> None:
        """A pass over `total` items begins."""

    def advance(self, items: int) -> None:
        """That many more items are done."""

    def epoch(self, number: int, figures: Mapping[str, float | int | str]) -> None:
        """An epoch ended with these figures."""

    def note(self, message: str) -> None:
        """Something that the user should know."""


class Recording(Progress):
    """Passes news on, and keeps each epoch's figures: the learning curve."""

    def __init__(self, shown: Progress) -> None:
        self.shown = shown
        self.curve: Curve = []

    def start(self, task: str, total: int) -> None:
        self.shown.start(task, total)

    def advance(self, items: int) -> None:
        self.shown.advance(items)

    def epoch(self, number: int, figures: Mapping[str, float | int | str]) -> None:
        rounded = {
            name: round(each, 4) if isinstance(each, float) else each for name, each in figures.items()
        }
        self.curve.append({"epoch": number, **rounded})
        self.shown.epoch(number, figures)

    def note(self, message: str) -> None:
        self.shown.note(message)


class Mistake(NamedTuple):
    line: int
    utterance: str
    expected: str
    predicted: str


@dataclass(frozen=True)
class Evaluation(Mapping[str, object]):
    """Reads as the dictionary that `evaluate --json` prints."""

    figures: Mapping[str, object]
    mistakes: Sequence[Mistake] = field(default=(), repr=False)

    def __getitem__(self, key: str) -> object:
        return self.figures[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.figures)

    def __len__(self) -> int:
        return len(self.figures)
