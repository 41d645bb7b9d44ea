"""Draw derivations in the terminal."""

from rich.console import Console
from rich.text import Text
from rich.tree import Tree

from ..learn.model import Branch, Result
from .terminal import harmless


def draw(result: Result) -> None:
    console = Console(highlight=False)
    for reading in [result, *result.alternatives] if result.error is None else []:
        figures = reading.as_dict()
        notes = [
            f"{name} {figures[name]:.2f}" for name in ("score", "confidence") if figures.get(name) is not None
        ]
        console.print(
            Text.assemble((harmless(reading.text()), "bold"), ("  " + ", ".join(notes), "dim")),
            soft_wrap=True,
        )
        if branch := reading.tree():
            console.width = max(console.width, _width(branch)) if not console.is_terminal else console.width
            console.print(_tree(branch))
    console.print()


def _label(branch: Branch) -> Text:
    words = "" if branch.children and not branch.words else f'  "{branch.words}"'
    return Text.assemble(
        (harmless(branch.name), "cyan"), "  ", (harmless(branch.meaning), "bold"), (harmless(words), "green")
    )


def _tree(branch: Branch) -> Tree:
    tree = Tree(_label(branch), guide_style="dim")
    tree.children = list(map(_tree, branch.children))
    return tree


def _width(branch: Branch) -> int:
    return max([_label(branch).cell_len, *(4 + _width(child) for child in branch.children)])
