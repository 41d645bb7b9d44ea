"""`semparse explain`"""

import json
import sys
from collections.abc import Callable
from typing import Any

import click

from .options import model_options


@click.command()
@model_options
@click.argument("utterance")
@click.option(
    "--expected", metavar="FORM", help="The right logical form: shows why it lost, or is out of reach."
)
@click.option("--expected-answer", metavar="ANSWER", help="The same, if you know only the right answer.")
@click.option(
    "--top", type=click.IntRange(1), default=3, show_default=True, metavar="N", help="Reasons for each node."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with every feature.")
def explain(
    load: Callable[[], Any],
    utterance: str,
    expected: str | None,
    expected_answer: str | None,
    top: int,
    as_json: bool,
) -> None:
    """Show how UTTERANCE was read, and the features that decided it.

    With no parse, it shows the unknown words and the pieces that did parse, and the exit status is 1.

    \b
    Example:
      semparse explain -m my.model "lights out" --expected "turn_off(light(here))"
    """
    from ..learn.explaining import explanation

    found = explanation.explain(load(), utterance, expected, expected_answer)
    if as_json:
        click.echo(json.dumps(found.as_dict()))
    else:
        from .explanations import show_explanation

        show_explanation(found, top)
    if found.error:
        sys.exit(1)
