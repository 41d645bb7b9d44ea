"""`semparse inspect`"""

import json
import sys

import click


@click.command()
@click.option("-m", "--model", type=click.Path(), help="A file that `semparse train` wrote.")
@click.option("-g", "--grammar", metavar="GRAMMAR", help="A Lark file, or the name of a bundled grammar.")
@click.option(
    "--top",
    type=click.IntRange(1),
    default=10,
    show_default=True,
    metavar="N",
    help="The length of each list.",
)
@click.option(
    "--match", metavar="TEXT", default="", help="List only the words and features that hold this text."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def inspect(model: str | None, grammar: str | None, top: int, match: str, as_json: bool) -> None:
    """Show what a model has learned, or what is wrong with a grammar.

    The exit status is 2 if the grammar has faults that are more than warnings.

    \b
    Examples:
      semparse inspect -m my.model --match kitchen
      semparse inspect -g my.lark
    """
    if (model is None) == (grammar is None):
        raise click.UsageError("give either -m MODEL or -g GRAMMAR")
    from ..inspecting import inspect_grammar, inspect_model
    from .inspections import show_checked, show_model

    if model is not None:
        found = inspect_model(model, top, match)
        click.echo(json.dumps(found)) if as_json else show_model(found)
    elif grammar is not None:
        checked = inspect_grammar(grammar)
        click.echo(json.dumps(checked.as_dict())) if as_json else show_checked(checked)
        if not checked.usable:
            sys.exit(2)
