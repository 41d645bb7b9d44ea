"""`semparse parse`"""

import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import click

from .formats import LINE_FORMATS
from .options import model_options
from .streams import line_batches
from .terminal import say

if TYPE_CHECKING:
    from ..learn.model import Model


@click.command()
@model_options
@click.argument("utterances", metavar="[UTTERANCE]...", nargs=-1)
@click.option(
    "-k", type=click.IntRange(1, 1000), default=1, metavar="N", help="Give up to N distinct meanings."
)
@click.option(
    "--format", "style", type=click.Choice([*LINE_FORMATS, "tree"]), default="text", show_default=True
)
@click.option(
    "--notation",
    type=click.Choice(["call", "unicode", "latex", "nltk"]),
    help="How forms print. A typed grammar's default is unicode for text and trees, and otherwise call.",
)
def parse(
    load: Callable[[], "Model[Any]"], utterances: tuple[str, ...], k: int, style: str, notation: str | None
) -> None:
    """Parse each UTTERANCE, or else each line of standard input.

    Output has one line for each line of input. The exit status is 1 if nothing parsed.

    \b
    Example:
      semparse parse -g arithmetic-gold -k 2 --format tree "minus three plus one"
    """
    model, parsed, count = load(), False, 0
    _set_notation(model, notation, for_people=style in ("text", "tree"))
    batches: Iterable[list[str]] = line_batches() if utterances in ((), ("-",)) else [list(utterances)]
    for batch in batches:
        lines = []
        for result in model.parse_many(batch, k):
            count += 1
            if result.error is None:
                parsed = True
            elif style != "jsonl" and (utterances or result.utterance.strip()):
                alone = len(utterances) == 1 and utterances != ("-",)
                say(f"semparse: {result.error}" if alone else f"semparse: line {count}: {result.error}")
            if style == "tree":
                from .trees import draw

                draw(result)
            else:
                lines.append(LINE_FORMATS[style](result, k) + "\n")
        sys.stdout.write("".join(lines))
        sys.stdout.flush()
    if not parsed:
        sys.exit(1)


def _set_notation(model: "Model[Any]", notation: str | None, for_people: bool) -> None:
    from ..learn.parser import Parser

    if isinstance(model, Parser):
        is_typed = any(production.label for production in model.grammar.rules.productions)
        default = "unicode" if is_typed and for_people else model.notation.style
        model.notation = model.notation._replace(style=notation or default)
    elif notation:
        raise click.UsageError("--notation is for parsers, and this model is an encoder")
