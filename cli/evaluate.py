"""`semparse evaluate`"""

import json
from typing import Any

import click

from .entail import proof_options
from .options import ModelSource, model_options, named_features


@click.command()
@model_options
@click.argument("data", type=click.Path(allow_dash=True))
@click.option("--json", "as_json", is_flag=True, help="Print the figures as one JSON object.")
@click.option(
    "--errors", type=click.IntRange(0), default=5, show_default=True, help="How many errors to show."
)
@proof_options
@click.option(
    "--folds", type=click.IntRange(2), metavar="N", help="With no -m: train and test on N parts of DATA."
)
def evaluate(
    load: ModelSource, data: str, as_json: bool, errors: int, folds: int | None, **proof: Any
) -> None:
    """Score a model on the examples in DATA.

    \b
    Examples:
      semparse evaluate -m my.model test.tsv
      semparse evaluate --folds 5 examples.tsv
    """
    if any(proof.values()):
        from ..data.examples import read_examples
        from ..entailment import entailer

        evaluation = entailer(load(), **proof).measure(read_examples(data))
    elif folds is None:
        evaluation = load().evaluate(data)
    elif load.path:
        raise click.UsageError("--folds trains its own models; leave out -m")
    else:
        from ..training import cross_validate
        from .progress import showing_progress

        options: dict[str, Any] = load._asdict() | {"features": named_features(load.features)}
        del options["path"]
        with showing_progress() as progress:
            evaluation = cross_validate(data, folds=folds, progress=progress, **options)
    if as_json:
        click.echo(json.dumps(dict(evaluation)))
    else:
        from .figures import show_evaluation

        show_evaluation(evaluation, errors)
