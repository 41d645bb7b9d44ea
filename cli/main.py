"""The `semparse` command. Commands import what they need when they run, so that `--help` is instant."""

import gc
import os
import sys
from typing import Any

import click

from ..grammar.errors import SemparseError
from .embed import embed
from .entail import axioms, entail
from .evaluate import evaluate
from .parse import parse
from .terminal import say
from .train import train


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except SemparseError as error:
            say(f"semparse: {error}")
            ctx.exit(2)
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Nothing more can be written.
            if isinstance(error, BrokenPipeError):
                ctx.exit(0)
            say(f"semparse: {error}")
            ctx.exit(2)
        except KeyboardInterrupt:
            ctx.exit(130)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="semparse-toolkit", prog_name="semparse")
def commands() -> None:
    """Train a semantic parser from a TSV of sentences and their meanings, and run it.

    \b
    Example:
      semparse train examples.tsv -o my.model
      semparse parse -m my.model "turn on the kitchen light"
    """


for command in (train, parse, evaluate, embed, entail, axioms):
    commands.add_command(command)


def main() -> None:
    gc.set_threshold(50_000, 20, 100)  # Terms are many small tuples, which the default rescans far too often.
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        commands(prog_name="semparse")
    finally:
        gc.freeze()  # Spares a last collection of everything at exit.
