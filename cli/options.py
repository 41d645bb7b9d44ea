"""Flags that several commands share."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, NamedTuple

import click

if TYPE_CHECKING:
    from ..learn.model import Model
    from ..learn.reranking import Features
    from ..workers import Workers

Command = Callable[..., Any]


def grammar_options(command: Command) -> Command:
    for option in (
        click.option("--features", metavar="FILE.py:FUNCTION", help="Your own features of a whole reading."),
        click.option(
            "--executor", metavar="NAME", help="Runs logical forms: a bundled domain, FILE.py or MODULE."
        ),
        click.option(
            "--world", type=click.Path(), help="A TSV of facts, in which sentences are true or false."
        ),
        click.option(
            "--tables", type=click.Path(), help="A SQLite file or a folder of CSV files to answer from."
        ),
        click.option("--lexicon", type=click.Path(), help="A TSV of phrases and their logical forms."),
        click.option(
            "-g", "--grammar", metavar="GRAMMAR", help="A Lark file, or the name of a bundled grammar."
        ),
    ):
        command = option(command)
    return command


def worker_options(command: Command) -> Command:
    for option in (
        click.option("--scheduler", metavar="ADDRESS", help="Run on the workers of this Dask scheduler."),
        click.option(
            "-j",
            "--jobs",
            type=click.IntRange(1),
            default=1,
            metavar="N",
            help="Run in N processes.  [default: 1]",
        ),
    ):
        command = option(command)
    return command


def named_features(name: str | None) -> "Features | None":
    from ..data.grammars import import_named

    if name is None:
        return None
    if not callable(function := import_named(name)):
        raise click.UsageError("--features must name a function, as in my_features.py:features")
    return function


class ModelSource(NamedTuple):
    """What -m, -g and the flags that go with them say. Call it to open the model."""

    path: str | None
    grammar: str | None
    lexicon: str | None
    executor: str | None
    world: str | None
    tables: str | None
    features: str | None
    min_confidence: float | None

    def __call__(self) -> "Model[Any]":
        from .. import loading
        from ..learn.parser import Parser

        path, grammar, lexicon, executor, world, tables, features, min_confidence = self
        if (path is None) == (grammar is None):
            raise click.UsageError("give either -m MODEL or -g GRAMMAR")
        if grammar and tables:
            raise click.UsageError(
                "--tables needs a model; make one with: semparse train QUESTIONS --tables PATH"
            )
        if path and lexicon:
            raise click.UsageError("a model holds its own lexicon; to change it, train again with --lexicon")
        model: Model[Any]
        if grammar is not None:
            model = loading.load_grammar(grammar, lexicon=lexicon, executor=executor, world=world)
        else:
            model = loading.load(
                path or "", executor=executor, world=world, tables=tables, features=named_features(features)
            )
        if isinstance(model, Parser):
            model.min_confidence = min_confidence
        elif min_confidence is not None:
            raise click.UsageError("--min-confidence is for parsers, and this model is an encoder")
        return model

    def workers(self, jobs: int, scheduler: str | None) -> "Workers":
        from ..workers import Workers

        if scheduler is not None:
            import logging

            logging.disable()  # Dask logs tracebacks for what also reaches us as one error.
        return Workers(self(), jobs, scheduler=scheduler, executor=self.executor, features=self.features)


def model_options(command: Command) -> Command:
    """Give a command a `load` argument, which is a ModelSource."""

    @click.option("-m", "--model", "path", type=click.Path(), help="A file that `semparse train` wrote.")
    @grammar_options
    @click.option(
        "--min-confidence",
        type=click.FloatRange(0, 1),
        help="Decline parses below this. By default only input outside the domain is declined; 0 declines nothing.",
    )
    @wraps(command)
    def with_model(**flags: Any) -> Any:
        return command(load=ModelSource(*map(flags.pop, ModelSource._fields)), **flags)

    return with_model
