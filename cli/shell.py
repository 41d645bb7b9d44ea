"""`semparse shell`"""

from pathlib import Path

import click

from .options import ModelSource, model_options


@click.command()
@model_options
@click.argument("data", required=False, type=click.Path(dir_okay=False))
@click.option(
    "-k", type=click.IntRange(1, 100), default=3, show_default=True, metavar="N", help="Readings to show."
)
def shell(load: ModelSource, data: str | None, k: int) -> None:
    """Type utterances, see their readings, and correct the model.

    Each correction is learned, saved in MODEL and appended to DATA. Give the file that the model was trained on;
    the default is MODEL's name, ending in .tsv. With -g, readings are only shown.

    \b
    Example:
      semparse shell -m my.model examples.tsv
    """
    from ..learn.parser import Parser
    from ..teaching import Teacher
    from .session import Session

    if load.grammar and data:
        raise click.UsageError(
            f"only a model can be corrected; make one with: semparse train {data} -g {load.grammar}"
        )
    if not isinstance(parser := load(), Parser):
        raise click.UsageError("the shell is for parsers, and this model is an encoder")
    teacher = Teacher(parser, load.path, data or Path(load.path).with_suffix(".tsv")) if load.path else None
    Session(parser, teacher, k).run()
