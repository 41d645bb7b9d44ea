"""Line editing, completion and a lasting history, by readline."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import click

from .terminal import harmless

HISTORY_LINES = 1000


class LineEditor:
    def __init__(self, names: Callable[[str], Iterable[str]]) -> None:
        """`names` gives what may be completed, from the line so far."""
        import readline

        self.readline, self.names, self.draft = readline, names, ""
        self.history = Path(click.get_app_dir("semparse")) / "history"
        self.matches: list[str] = []

    def __enter__(self) -> None:
        readline = self.readline
        with suppress(OSError):  # There is none yet.
            readline.read_history_file(self.history)
        readline.set_history_length(HISTORY_LINES)
        readline.set_completer_delims(" ,()[]=:'\"")
        readline.set_completer(self.complete)
        readline.parse_and_bind("tab: complete")
        readline.set_startup_hook(lambda: readline.insert_text(self.draft))

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # A home that cannot be written costs only the history.
            self.history.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.readline.write_history_file(self.history)

    def start_with(self, text: str) -> None:
        """Fill in the next line."""
        self.draft = harmless(text)

    def read(self, prompt: str) -> str:
        try:
            return input(prompt)
        finally:
            self.draft = ""

    def complete(self, start: str, number: int) -> str | None:
        if number == 0:
            names = self.names(self.readline.get_line_buffer())
            self.matches = [harmless(name) for name in names if name.startswith(start)]
        return self.matches[number] if number < len(self.matches) else None
