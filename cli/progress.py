"""Show a training run on standard error: a bar in a terminal, and a line for each epoch."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from ..learn.reports import Progress
from .terminal import say


class Lines(Progress):
    def epoch(self, number: int, figures: Mapping[str, float | int | str]) -> None:
        shown = [
            f"{name} {value:.3f}" if isinstance(value, float) else f"{name} {value}"
            for name, value in figures.items()
        ]
        say(f"epoch {number:>2}  {'  '.join(shown)}")

    def note(self, message: str) -> None:
        say(message)


class Bar(Lines):
    def __init__(self) -> None:
        import rich.console
        import rich.progress

        self.bar = rich.progress.Progress(console=rich.console.Console(stderr=True), transient=True)
        self.task = self.bar.add_task("starting", total=None)

    def start(self, task: str, total: int) -> None:
        self.bar.reset(self.task, description=task, total=total)

    def advance(self, items: int) -> None:
        self.bar.advance(self.task, items)


@contextmanager
def showing_progress() -> Iterator[Progress]:
    if sys.stderr.isatty():
        progress = Bar()
        with progress.bar:
            yield progress
    else:
        yield Lines()
