"""`semparse embed`"""

import json
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import click

from ..grammar.errors import SemparseError
from .streams import line_batches
from .terminal import say

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Embedded(NamedTuple):
    utterance: str
    vector: "NDArray[np.float32]"
    error: str | None


@click.command()
@click.option(
    "-m",
    "--model",
    "path",
    type=click.Path(),
    required=True,
    help="A model trained with --encoder or --objective.",
)
@click.argument("utterances", metavar="[UTTERANCE]...", nargs=-1)
@click.option(
    "--format",
    "style",
    type=click.Choice(["tsv", "jsonl", "npy"]),
    default="tsv",
    show_default=True,
    help="npy is one NumPy array, written when the input ends.",
)
def embed(path: str, utterances: tuple[str, ...], style: str) -> None:
    """Write a vector for each UTTERANCE, or else for each line of standard input.

    A line that cannot be read gives an empty line, a null vector or a row of zeros. The exit status is 1 if
    no line could be read.

    \b
    Example:
      semparse embed -m my.model --format npy < sentences.txt > vectors.npy
    """
    if style == "npy" and sys.stdout.isatty():
        raise click.UsageError("npy is not text; send it to a file with > vectors.npy")

    import numpy as np

    from ..loading import load

    model = load(path)
    if not hasattr(model, "embed"):
        raise SemparseError(
            "this is a parser, which has no vectors; train a model with --encoder or --objective", path
        )
    batches: Iterable[list[str]] = line_batches() if utterances in ((), ("-",)) else [list(utterances)]
    arrays, count, embedded = [model.embed([])[0]], 0, False
    for batch in batches:
        vectors, errors = model.embed(batch)
        results = list(map(Embedded, batch, vectors, errors))
        for number, result in enumerate(results, count + 1):
            if result.error and result.utterance.strip() and style != "jsonl":
                say(f"semparse: line {number}: {result.error}")
        count, embedded = count + len(batch), embedded or None in errors
        if style == "npy":
            arrays.append(vectors)
        else:
            sys.stdout.writelines(_lines(results, style))
            sys.stdout.flush()
    if style == "npy":
        array = np.concatenate(arrays)
        # `np.save` would ask a pipe for its position.
        np.lib.format.write_array_header_1_0(
            sys.stdout.buffer, np.lib.format.header_data_from_array_1_0(array)
        )
        sys.stdout.buffer.write(array.tobytes())
    if not embedded:
        sys.exit(1)


def _lines(results: list[Embedded], style: str) -> Iterator[str]:
    for utterance, vector, error in results:
        numbers = [] if error else [f"{number:.7g}" for number in vector.tolist()]
        if style == "tsv":
            yield "\t".join(numbers) + "\n"
        else:
            record = {"utterance": utterance, "vector": list(map(float, numbers)) or None}
            yield json.dumps(record | {"error": error} if error else record) + "\n"
