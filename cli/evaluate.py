"""`semparse evaluate`"""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from .options import model_options

if TYPE_CHECKING:
    from ..learn.model import Model


@click.command()
@model_options
@click.argument("data", type=click.Path(allow_dash=True))
@click.option("--json", "as_json", is_flag=True, help="Print the figures as one JSON object.")
@click.option(
    "--errors", type=click.IntRange(0), default=5, show_default=True, help="How many errors to show."
)
def evaluate(load: Callable[[], "Model[Any]"], data: str, as_json: bool, errors: int) -> None:
    """Score a model on the examples in DATA.

    \b
    Example:
      semparse evaluate -m my.model test.tsv
    """
    evaluation = load().evaluate(data)
    if as_json:
        click.echo(json.dumps(dict(evaluation)))
    else:
        from .figures import show_evaluation

        show_evaluation(evaluation, errors)
