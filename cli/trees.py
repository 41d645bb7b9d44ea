"""Draw derivations in the terminal."""

from collections.abc import Iterator
from typing import Any

import click

from ..learn.evaluation.drawing import caption, walk
from ..learn.model import Branch, Result
from .terminal import one_line, wants_colour


def draw(result: Result) -> None:
    click.echo(drawn(result, wants_colour()))


def drawn(result: Result, colour: bool) -> str:
    """Each reading and its tree, every line with its end."""

    def styled(text: str, **style: Any) -> str:
        return click.style(one_line(text), **style) if colour else one_line(text)

    lines = []
    for reading in [result, *result.alternatives] if result.error is None else []:
        lines.append(f"{styled(reading.text(), bold=True)}  {styled(caption(reading), dim=True)}")
        for guide, branch in _guided(tree) if (tree := reading.tree()) else ():
            words = "" if branch.children and not branch.words else f'  "{branch.words}"'
            label = f"{styled(branch.name, fg='cyan')}  {styled(branch.meaning, bold=True)}"
            lines.append(styled(guide, dim=True) + label + styled(words, fg="green"))
    return "".join(line + "\n" for line in lines)


def _guided(root: Branch) -> Iterator[tuple[str, Branch]]:
    """Each node, after the lines that lead to it."""
    indents = [""]
    for branch, depth, is_last in walk(root):
        if depth:
            indents[depth:] = [indents[depth - 1] + ("    " if is_last else "│   ")]
        yield (indents[depth - 1] + ("└── " if is_last else "├── ") if depth else ""), branch
