"""What the shell offers for flags that take a name. It must not import anything slow."""

from collections.abc import Callable, Iterable

import click
from click.shell_completion import CompletionItem

from ..grammar.domains import bundled_grammars

ENCODERS = (
    *("add", "weighted-add", "multiply", "combined", "lstm", "bilstm", "cnn", "attention"),
    *("tree-rnn", "tree-lstm", "spinn", "rl-spinn"),
)
"""The encoders' own table cannot be read without torch. A test keeps the two the same."""


class _Name(click.types.StringParamType):
    """Any text. The shell offers the known names and, where one may stand in their place, files."""

    def __init__(self, names: Callable[[], Iterable[str]] = tuple, files: bool = True) -> None:
        self.names, self.files = names, files

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        # Files come first, because bash forgets whatever was offered before them.
        names = [CompletionItem(name) for name in self.names() if name.startswith(incomplete)]
        return [CompletionItem(incomplete, type="file")] * self.files + names


def _executors() -> list[str]:
    return sorted({path.parent.name for path in bundled_grammars().values()})


_TYPES = {
    "--grammar": _Name(bundled_grammars),
    "--executor": _Name(_executors),
    "--encoder": _Name(lambda: ENCODERS, files=False),
    **dict.fromkeys(["--features", "--parser", "--vectors"], _Name()),
}


def completing(command: click.Command) -> click.Command:
    for parameter in command.params:
        if parameter.type is click.STRING:
            parameter.type = _TYPES.get(parameter.opts[-1], click.STRING)
    return command
