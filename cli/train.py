"""`semparse train`"""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ..grammar.errors import SemparseError
from .neural_options import neural_options
from .options import grammar_options, named_features
from .terminal import say


@click.command()
@click.argument("data", type=click.Path(allow_dash=True))
@click.option(
    "-o", "--output", type=click.Path(), help="The model file.  [default: DATA's name, ending in .model]"
)
@grammar_options
@click.option(
    "--from",
    "supervision",
    type=click.Choice(["derivation", "logical-form", "denotation"]),
    help="The column to learn from.  [default: the most informative one]",
)
@click.option("--write-grammar", type=click.Path(), metavar="FILE", help="Also save the grammar, to edit.")
@click.option(
    "--folds", type=click.IntRange(2), metavar="N", help="First estimate accuracy from N parts of DATA."
)
@click.option("--dev", type=click.Path(), help="Examples that decide when to stop.")
@click.option("--epochs", type=click.IntRange(1), help="Passes over the data.  [default: while they help]")
@click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="Seeds the order of examples."
)
@click.option(
    "--optimizer", type=click.Choice(["adagrad", "sgd"]), help="sgd is plain SGD(T, eta).  [default: adagrad]"
)
@click.option("--eta", type=float, help="The step size.  [default: 0.5, or 0.1 with sgd]")
@click.option(
    "--feature-set", type=click.Choice(["default", "lecture"]), help="lecture: only words and the top label."
)
@click.option("--cost", type=click.Choice(["label", "meaning"]), help="What the hinge loss charges for.")
@click.option(
    "--encoder", metavar="NAME", help="Train a neural sentence encoder, such as bilstm or tree-lstm."
)
@neural_options
def train(
    data: str,
    output: str | None,
    write_grammar: str | None,
    folds: int | None,
    parser: str | None,
    **options: Any,
) -> None:
    """Learn a parser from the examples in DATA, a TSV file.

    \b
    Examples:
      semparse train examples.tsv -o my.model
      semparse train sums.tsv -g arithmetic --from denotation
    """
    started = time.perf_counter()
    output = output or f"{'semparse' if data == '-' else Path(data).stem}.model"
    _check_output(output, "model", _is_model)
    if write_grammar:
        _check_output(write_grammar, "grammar", lambda path: path.suffix == ".lark")
        if options["grammar"] or options["encoder"]:
            raise click.UsageError("--write-grammar saves an induced grammar; leave out -g and --encoder")

    from .. import loading, training
    from ..data.examples import read_examples
    from ..data.files import replacing
    from ..learn.parser import Parser
    from .progress import showing_progress

    options["features"] = named_features(options["features"])
    options = {name: value for name, value in options.items() if value is not None}
    options |= {"checkpoint": output} if "encoder" in options else {}
    options |= {"parser": loading.load(parser)} if parser else {}
    examples = (
        read_examples(data, options.get("supervision")) if folds else data
    )  # Standard input is read once.
    with showing_progress() as progress:
        estimate = folds and training.cross_validate(examples, folds=folds, progress=progress, **options)
        model = training.train(examples, progress=progress, **options)
    model.save(output)
    if write_grammar and isinstance(model, Parser):
        with replacing(write_grammar) as file:
            file.write(model.grammar.rules.source.encode())
    if estimate:
        from .figures import show_evaluation

        show_evaluation(estimate, 0)
    source = ""
    if isinstance(model, Parser):
        source = f" on {model.summary['examples']:,} examples, from their {model.summary['from'].replace('-', ' ')}s,"
    say(f"Trained{source} in {time.perf_counter() - started:.1f} s. Saved {output}.")


def _is_model(path: Path) -> bool:
    import zipfile

    return zipfile.is_zipfile(path) and zipfile.Path(path, "model.json").exists()


def _check_output(output: str, kind: str, is_one: Callable[[Path], bool]) -> None:
    """Fail before the work is done, and never write over a file of another kind."""
    path = Path(output)
    if not path.resolve().parent.is_dir():
        raise SemparseError("cannot be written: its folder does not exist", output)
    if path.exists() and not (path.is_file() and (path.stat().st_size == 0 or is_one(path))):
        raise SemparseError(f"this exists and is not a {kind}; choose another name, or remove it", output)
