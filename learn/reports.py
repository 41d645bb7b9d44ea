"""What training and evaluation report, for any kind of model. The command line renders these."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..data.examples import Example, Examples
from ..data.files import StrPath
from .evaluation.statistics import Interval, correlation_interval, share_interval

Curve = list[dict[str, float | int | str]]
MAIN_FIGURES = ("logical_form_accuracy", "denotation_accuracy", "label_accuracy", "pearson")
"""The strictest first."""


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
        self.curve.append({"epoch": len(self.curve) + 1, **rounded})
        self.shown.epoch(number, figures)

    def note(self, message: str) -> None:
        self.shown.note(message)


class Mistake(NamedTuple):
    line: int
    utterance: str
    expected: str
    predicted: str
    cause: str = ""
    """One of those in causes.py. Without one, errors are grouped by what was taken for what."""
    expected_form: str | None = None
    """The gold form or, for a row with only a denotation, a form that gives it."""
    predicted_form: str | None = None


@dataclass(frozen=True)
class Evaluation(Mapping[str, object]):
    """Reads as the dictionary that `evaluate --json` prints."""

    figures: Mapping[str, object]
    mistakes: Sequence[Mistake] = field(default=(), repr=False)
    confidences: Mapping[int, float] = field(default_factory=dict, repr=False)
    """By line, for the rows that got an answer."""
    rows: Sequence[Example] = field(default=(), repr=False)
    """The rows that are each either right or a mistake."""
    sizes: Mapping[str, int] = field(default_factory=dict, repr=False)
    """For each figure that is a share of rows or a correlation, how many rows it is over."""
    curve: Curve = field(default_factory=list, repr=False)
    """The model's learning curve."""

    def __getitem__(self, key: str) -> object:
        return self.figures[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.figures)

    def __len__(self) -> int:
        return len(self.figures)

    @property
    def main_figure(self) -> str | None:
        """The name of the strictest measure of being right."""
        return next((name for name in MAIN_FIGURES if name in self), None)

    def interval(self, name: str) -> Interval | None:
        """A figure's 95% confidence interval, if it is a share of rows or a correlation."""
        value, size = self[name], self.sizes.get(name)
        if not size or not isinstance(value, float):
            return None
        if name in ("pearson", "spearman"):
            return correlation_interval(value, size, ranked=name == "spearman")
        return share_interval(value, size)

    def completed(self, examples: Examples, curve: Curve) -> "Evaluation":
        """With the curve and, where a model gave only figures and mistakes, what the examples tell."""
        labelled = [row for row in examples.rows if row.label is not None] if "label_accuracy" in self else []
        scored = sum(row.score is not None for row in examples.rows)
        sizes = {"label_accuracy": len(labelled), "pearson": scored, "spearman": scored}
        sizes |= {"coverage": len(examples.rows), **self.sizes}
        return replace(self, rows=self.rows or labelled, sizes=sizes, curve=self.curve or curve)

    def write_report(self, path: StrPath, title: str = "Evaluation") -> None:
        """Write one HTML page that needs no other file. It replaces a report, and no other kind of file."""
        from .evaluation.page import write_page

        write_page(path, self, title)


def show_figure(name: str, value: object) -> str:
    if isinstance(value, float):
        is_share = "accuracy" in name or name in ("coverage", "precision")
        return f"{value:.1%}" if is_share else f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else str(value)
