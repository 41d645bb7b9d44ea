"""`semparse generate`"""

import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, cast

import click

from ..grammar.errors import SemparseError
from .options import ModelSource, grammar_options
from .streams import line_batches
from .terminal import say

if TYPE_CHECKING:
    from ..learn.neural.generation import TextModel
    from ..learn.parser import Parser

COUNT = 10


@click.command()
@click.option("-m", "--model", "path", type=click.Path(), help="A file that `semparse train` wrote.")
@grammar_options
@click.argument("sentences", metavar="[SENTENCE]...", nargs=-1)
@click.option(
    "-n",
    "count",
    type=click.IntRange(1),
    metavar="N",
    help=f"How many samples, or points.  [default: {COUNT}]",
)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="Seeds the samples.")
@click.option("--temperature", type=float, help="Below 1, a network samples likelier words.  [default: 1]")
@click.option("--interpolate", is_flag=True, help="Write sentences on the way from one SENTENCE to another.")
def generate(
    sentences: tuple[str, ...],
    count: int | None,
    seed: int,
    temperature: float | None,
    interpolate: bool,
    **source: str | None,
) -> None:
    """Sample from a grammar or from a model of text, or write each SENTENCE back from its vector.

    A grammar gives a TSV of utterances and their logical forms. A SENTENCE of - reads standard input.

    \b
    Examples:
      semparse generate -g arithmetic-gold -n 100 > sums.tsv
      semparse generate -m vae.model -n 5
      semparse generate -m vae.model --interpolate "The fox slept." "A crow sang."
    """
    if interpolate and len(sentences) != 2:
        raise click.UsageError("--interpolate needs two sentences, each in quotes")
    if sentences and (temperature is not None or (count and not interpolate)):
        raise click.UsageError(
            f"{'-n' if temperature is None else '--temperature'} is for sampling; give no sentence"
        )

    from ..learn.parser import Parser

    model = ModelSource(**source, min_confidence=None)()
    if isinstance(model, Parser):
        if sentences or temperature is not None:
            raise click.UsageError("a grammar only samples; leave out the sentences and --temperature")
        _sample_grammar(model, count or COUNT, seed)
        return
    if not hasattr(model, "interpolate"):
        raise SemparseError(
            "generate needs a grammar or a model of plain text; run this model with `semparse parse`",
            source["path"],
        )
    writer = cast("TextModel", model)
    if interpolate:
        _write(each.cells() for each in writer.interpolate(sentences[0], sentences[1], count or COUNT))
    elif sentences:
        _rewrite(writer, line_batches() if sentences == ("-",) else [list(sentences)])
    else:
        _write(
            [each]
            for each in writer.sample(count or COUNT, seed, 1.0 if temperature is None else temperature)
        )


def _sample_grammar(parser: "Parser", count: int, seed: int) -> None:
    from ..learn.sampling import sample

    given = 0
    for given, pair in enumerate(sample(parser, count, seed), 1):
        _write([("utterance", "logical_form"), pair] if given == 1 else [pair])
    if given < count:
        say(f"semparse: the grammar gave only {given:,} distinct utterances")
    if not given:
        sys.exit(1)


def _rewrite(model: "TextModel", batches: Iterable[list[str]]) -> None:
    number, read = 0, False
    for batch in batches:
        results = list(model.parse_many(batch))
        for result in results:
            number, read = number + 1, read or not result.error
            if result.error and result.utterance.strip():
                say(f"semparse: line {number}: {result.error}")
        _write([""] if result.error else result.cells() for result in results)
        sys.stdout.flush()
    if not read:
        sys.exit(1)


def _write(rows: Iterable[Sequence[str]]) -> None:
    from .formats import tsv_line

    sys.stdout.writelines(tsv_line(cells) + "\n" for cells in rows)
