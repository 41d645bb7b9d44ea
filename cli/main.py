"""The `semparse` command. Commands import what they need when they run, so that `--help` is instant."""

import gc
import sys
from typing import Any

import click

from ..grammar.errors import SemparseError
from .completion import completing
from .embed import embed
from .entail import axioms, entail
from .evaluate import evaluate
from .explain import explain
from .generate import generate
from .inspect import inspect
from .parse import parse
from .shell import shell
from .terminal import drop_output, say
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
            drop_output()
            if isinstance(error, BrokenPipeError):
                ctx.exit(0)
            say(f"semparse: {error}")
            ctx.exit(2)
        except MemoryError:
            say("semparse: there is not enough memory for this input; use less of it, or allow more memory")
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

    \b
    Tab completion in bash, for ~/.bashrc (zsh and fish have it too):
      eval "$(_SEMPARSE_COMPLETE=bash_source semparse)"
    """


for command in (train, parse, evaluate, explain, inspect, shell, generate, embed, entail, axioms):
    commands.add_command(completing(command))


def main() -> None:
    gc.set_threshold(50_000, 20, 100)  # Terms are many small tuples, which the default rescans far too often.
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        commands(prog_name="semparse")
    finally:
        gc.freeze()  # Spares a last collection of everything at exit.
