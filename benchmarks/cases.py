"""How speed.py describes what it times, and the files and models that its parts share."""

from collections import deque
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from itertools import count, cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

from arithmetic_data import as_tsv, examples
from commands import SEMPARSE, Run, run, utterances

import semparse

SAMPLES = Path(__file__).parents[1] / "data" / "samples"


class Command:
    def __init__(self, *words: object, stdin: Path | None = None, program: str = SEMPARSE) -> None:
        self.words, self.stdin = (program, *words), stdin

    def run(self) -> Run:
        return run(*self.words, stdin=self.stdin)


Work = Command | Callable[[], object]
Plan = Callable[[int], Work]
"""Prepares the work for a size. The preparation is not timed."""


class Baseline(NamedTuple):
    name: str
    work: Plan
    sample: int | None = None
    """A smaller size to time it at."""


class Case(NamedTuple):
    feature: str
    size: int
    unit: str
    command: Plan
    python: Plan
    baseline: Baseline


def drain(items: Iterable[object]) -> None:
    deque(items, maxlen=0)


def repeated(items: list[Any], size: int) -> list[Any]:
    return list(islice(cycle(items), size))


def parse_all(model: Any, texts: list[str], show: Callable[[Any], object] = lambda each: each.text()) -> Work:
    return lambda: drain(map(show, model.parse_many(texts)))


def as_dict(result: Any) -> object:
    return result.as_dict()


def flags(options: dict[str, object]) -> list[object]:
    """Python's options, as the command line has them."""
    names = {name: "from" if name == "supervision" else name.replace("_", "-") for name in options}
    return [word for name, value in options.items() for word in (f"--{names[name]}", value)]


class Bench:
    def __init__(self, data: Path, scratch: Path) -> None:
        self.data, self.scratch, self.numbers = data, scratch, count()
        # Fills numba's cache for the commands, and loads the kernels here.
        drain(map(as_dict, semparse.load(self.sums).parse_many(self.sum_texts(3000))))

    def path(self, suffix: str) -> Path:
        return self.scratch / f"{next(self.numbers)}{suffix}"

    def write(self, text: str, suffix: str = ".tsv") -> Path:
        (path := self.path(suffix)).write_text(text)
        return path

    def lines(self, texts: Iterable[str], suffix: str = ".txt") -> Path:
        return self.write("".join(f"{text}\n" for text in texts), suffix)

    def rows(self, source: Path, size: int) -> Path:
        """So many of a file's rows: spread over it if it has more, and repeated if it has fewer."""
        header, *rows = source.read_text().splitlines()
        return self.lines([header, *repeated(rows[:: max(len(rows) // size, 1)], size)], ".tsv")

    def saved(self, model: Any) -> Path:
        model.save(path := self.path(".model"))
        return path

    def sum_rows(self, size: int) -> Path:
        return self.write(as_tsv(examples(size, 1, 4, seed=10)))

    def sum_texts(self, size: int) -> list[str]:
        return repeated([text for text, *_ in examples(min(size, 50_000), 1, 4, seed=11)], size)

    @cached_property
    def sums(self) -> Path:
        return self.saved(semparse.train(self.sum_rows(1000), "arithmetic", supervision="denotation"))

    @cached_property
    def geoquery(self) -> Path:
        folder = self.data / "geoquery"
        return self.saved(semparse.train(folder / "standard/train.tsv", lexicon=folder / "entities.tsv"))

    def questions(self, size: int) -> list[str]:
        return repeated(utterances(self.data / "geoquery/standard/test.tsv"), size)

    def training(
        self, feature: str, size: int, data: Callable[[int], Path], baseline: Baseline, /, **options: Any
    ) -> Case:
        return Case(
            feature,
            size,
            "examples",
            lambda n: Command("train", data(n), "-o", self.path(".model"), *flags(options)),
            lambda n: partial(semparse.train, data(n), **options),
            baseline,
        )

    def parsing(
        self,
        feature: str,
        size: int,
        path: Path,
        texts: Callable[[int], list[str]],
        baseline: Baseline,
        style: str = "text",
    ) -> Case:
        show = {"text": lambda each: each.text(), "jsonl": as_dict, "svg": semparse.draw_svg}[style]
        return Case(
            feature,
            size,
            "lines",
            lambda n: Command("parse", "-m", path, "--format", style, stdin=self.lines(texts(n))),
            lambda n: parse_all(semparse.load(path), texts(n), show),
            baseline,
        )
