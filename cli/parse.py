"""`semparse parse`"""

import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import click

from .options import ModelSource, model_options, worker_options
from .streams import line_batches
from .terminal import say, wants_colour

if TYPE_CHECKING:
    from ..learn.model import Model


@click.command()
@model_options
@click.argument("utterances", metavar="[UTTERANCE]...", nargs=-1)
@click.option(
    "-k", type=click.IntRange(1, 1000), default=1, metavar="N", help="Give up to N distinct meanings."
)
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "tsv", "jsonl", "tree", "svg"]),
    default="text",
    show_default=True,
)
@click.option(
    "--notation",
    type=click.Choice(["call", "unicode", "latex", "nltk"]),
    help="How forms print. A typed grammar's default is unicode for text and trees, and otherwise call.",
)
@worker_options
def parse(
    load: ModelSource,
    utterances: tuple[str, ...],
    k: int,
    style: str,
    notation: str | None,
    jobs: int,
    scheduler: str | None,
) -> None:
    """Parse each UTTERANCE, or else each line of standard input.

    Output has one line for each line of input. The exit status is 1 if nothing parsed.

    \b
    Examples:
      semparse parse -g arithmetic-gold -k 2 --format tree "minus three plus one"
      semparse parse -m my.model --format jsonl --jobs 4 < utterances.txt > forms.jsonl
    """
    from .formats import Printer

    piped, parsed, count = utterances in ((), ("-",)), False, 0
    batches = _batches(line_batches() if piped else [utterances])
    with load.workers(jobs, scheduler) as workers:
        _set_notation(workers.model, notation, for_people=style in ("text", "tree", "svg"))
        for printed in workers.map(Printer(style, k, wants_colour(), blanks_are_errors=not piped), batches):
            if printed.errors:
                numbered = "semparse: line {}: {}" if piped or utterances[1:] else "semparse: {1}"
                say("\n".join(numbered.format(count + place + 1, error) for place, error in printed.errors))
            sys.stdout.write(printed.output)
            sys.stdout.flush()
            count, parsed = count + printed.lines, parsed or printed.parsed
    if not parsed:
        sys.exit(1)


def _batches(arrivals: Iterable[Iterable[str]]) -> Iterator[list[str]]:
    from ..learn.model import BATCH, batched

    # With workers, a thread may still be waiting here at exit. Python aborts if it then closes standard input,
    # and this reference keeps it from doing so.
    _open_until_exit = sys.stdin
    for lines in arrivals:
        yield from batched(lines, BATCH)


def _set_notation(model: "Model[Any]", notation: str | None, for_people: bool) -> None:
    from ..learn.parser import Parser

    if isinstance(model, Parser):
        is_typed = any(production.label for production in model.grammar.rules.productions)
        default = "unicode" if is_typed and for_people else model.notation.style
        model.notation = model.notation._replace(style=notation or default)
    elif notation:
        raise click.UsageError("--notation is for parsers, and this model is an encoder")
