"""`semparse train`"""

import time
from pathlib import Path
from typing import Any

import click

from ..learn.outputs import check_output
from .neural_options import OBJECTIVES, neural_options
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
    "--encoder",
    metavar="NAME",
    help="A neural encoder, such as bilstm or tree-lstm. For forms or answers, also a Hugging Face model.",
)
@click.option(
    "--objective",
    type=click.Choice(OBJECTIVES),
    help="Train a network that writes. All but seq2seq learn from plain text, a sentence a line. "
    "Each has its own defaults for the flags below.",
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
    """Learn a parser from the examples in DATA, a TSV file; or learn sentence vectors from plain text.

    \b
    Examples:
      semparse train examples.tsv -o my.model
      semparse train sums.tsv -g arithmetic --from denotation
      semparse train sentences.txt --objective vae
    """
    started = time.perf_counter()
    output = output or f"{'semparse' if data == '-' else Path(data).stem}.model"
    check_output(output, "model", _is_model)
    if write_grammar:
        check_output(write_grammar, "grammar", lambda path: path.suffix == ".lark")
        if any(map(options.get, ("grammar", "encoder", "objective", "init"))):
            raise click.UsageError(
                "--write-grammar saves an induced grammar; leave out -g, --encoder, --objective and --init"
            )

    from .. import loading, training
    from ..data.examples import read_examples
    from ..data.files import replacing
    from ..learn.parser import Parser
    from .progress import showing_progress

    options["features"] = named_features(options["features"])
    options = {name: value for name, value in options.items() if value is not None}
    options |= {"checkpoint": output} if options.keys() & {"encoder", "objective", "init"} else {}
    options |= {"parser": loading.load(parser)} if parser else {}
    # Standard input is read once.
    examples = read_examples(data, options.get("supervision")) if folds else data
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
