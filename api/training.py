"""The front door to training."""

from dataclasses import fields, replace
from itertools import compress
from os import PathLike
from random import Random
from typing import Any, overload

from .data.examples import Data, read_examples
from .data.files import StrPath
from .data.grammars import read_lexicon
from .grammar.errors import SemparseError
from .grammar.syntax.tokens import words
from .learn.evaluation.metrics import Judgement, judge, summarize
from .learn.induction import induce_rules
from .learn.model import Model
from .learn.parser import Parser
from .learn.reports import Evaluation, Progress
from .learn.reranking import Features
from .learn.settings import Settings
from .learn.training import train_parser
from .loading import load, load_grammar, need_torch, untrained_parser


@overload
def train(data: Data, *, encoder: str, **options: Any) -> Model[Any]: ...


@overload
def train(data: Data, *, objective: str, **options: Any) -> Model[Any]: ...


@overload
def train(data: Data, *, init: StrPath | Model[Any], **options: Any) -> Model[Any]: ...


@overload
def train(
    data: Data,
    grammar: StrPath | None = None,
    *,
    lexicon: StrPath | None = None,
    executor: object = None,
    world: StrPath | None = None,
    tables: StrPath | None = None,
    dev: Data | None = None,
    features: Features | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Parser: ...


def train(
    data: Data,
    grammar: StrPath | None = None,
    *,
    lexicon: StrPath | None = None,
    executor: object = None,
    world: StrPath | None = None,
    tables: StrPath | None = None,
    dev: Data | None = None,
    features: Features | None = None,
    progress: Progress | None = None,
    encoder: str | None = None,
    **options: Any,
) -> Model[Any]:
    """Train a model on a file of examples, or on rows given as dictionaries.

    `options` are the fields of `Settings` (`supervision`, `epochs`, `seed` ...), or with an `encoder`,
    an `objective` or a model to `init` from, their own.
    """
    progress = progress or Progress()
    parts = any(each is not None for each in (grammar, lexicon, executor, world, tables, features))
    named = {"encoder": encoder} if encoder else {}
    if options.get("objective"):
        if parts:
            raise SemparseError("--objective takes no grammar, lexicon, executor, tables or features")
        return _train_network(data, dev, progress, options | named)
    scoring = None
    if encoder or options.get("init"):
        meanings = parts or options.get("supervision") is not None
        data = read_examples(data, options.get("supervision"), "" if meanings else "label")
        if not (meanings or data.has("logical_form") or data.has("derivation")):
            return _train_network(data, dev, progress, options | named)
        need_torch()
        from .learn.neural.scoring import OPTIONS, Scoring

        options.pop("checkpoint", None)
        given = {name: options.pop(name) for name in OPTIONS if name in options}
        scoring = Scoring(encoder, options.get("seed", 0), **_network_options(given))
    if unknown := sorted(options.keys() - {field.name for field in fields(Settings)}):
        raise SemparseError(
            f"--{unknown[0].replace('_', '-')} is not an option for a parser; "
            + ("leave it out" if scoring else "did you mean to add --encoder or --objective?")
        )
    settings = Settings(**options)
    column = settings.supervision
    examples, held_out = read_examples(data, column), None if dev is None else read_examples(dev, column)
    if tables is not None and executor is None:
        if grammar is not None or world is not None:
            raise SemparseError("--tables makes its own grammar; leave out -g and --world")
        from .tables import table_parser

        untrained = table_parser(tables, examples, lexicon, progress)
    elif grammar is None:
        rules = induce_rules(examples, settings.supervision, [] if lexicon is None else read_lexicon(lexicon))
        untrained = untrained_parser(rules, examples.name, executor, world)
        settings = replace(settings, supervision="logical-form")
    else:
        untrained = load_grammar(grammar, lexicon=lexicon, executor=executor, world=world)
    if tables is not None and executor is not None:
        from .tables import attach_tables

        attach_tables(untrained, tables)
    elif untrained.executor:
        untrained.executor.refresh()
    parser = train_parser(
        untrained.grammar, examples, settings, progress, untrained.executor, held_out, features, scoring
    )
    parser.executor_name, parser.attachments = untrained.executor_name, untrained.attachments
    return parser


def cross_validate(
    data: Data,
    grammar: StrPath | None = None,
    *,
    folds: int = 5,
    min_confidence: float | None = None,
    **options: Any,
) -> Evaluation:
    """Score every example with a parser trained on the other folds. `options` are those of `train`."""
    examples = read_examples(data, options.get("supervision"))
    # Copies of an utterance stay together, or each would give the other away.
    distinct = sorted({words(row.utterance) for row in examples.rows})
    if not 2 <= folds <= len(distinct):
        raise SemparseError(f"--folds must be from 2 to the number of distinct utterances, {len(distinct)}")
    if options.get("objective") or not any(map(examples.has, ("logical_form", "derivation", "denotation"))):
        raise SemparseError(
            "--folds is for parsers, which learn from forms or answers; use a --dev file instead"
        )
    Random(options.get("seed", 0)).shuffle(distinct)
    fold_of = {utterance: number % folds for number, utterance in enumerate(distinct)}
    places = [fold_of[words(row.utterance)] for row in examples.rows]
    judgements: list[Judgement] = []
    for fold in range(folds):
        options.get("progress", Progress()).note(f"Fold {fold + 1} of {folds}")
        parser = train(examples.subset(compress(examples.rows, map(fold.__ne__, places))), grammar, **options)
        parser.min_confidence = min_confidence
        judgements += judge(parser, examples.subset(compress(examples.rows, map(fold.__eq__, places))))
    return summarize(judgements, examples)


def _network_options(options: dict[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value is not None}
    return given | ({"init": load(given["init"])} if isinstance(given.get("init"), str | PathLike) else {})


def _train_network(data: Data, dev: Data | None, progress: Progress, options: dict[str, Any]) -> Model[Any]:
    need_torch()
    from .learn import neural
    from .learn.neural import generation

    options = _network_options(options)
    if "objective" in options:
        return generation.train(data, dev=dev, progress=progress, **options)
    held_out = None if dev is None else read_examples(dev, "label")
    return neural.train(read_examples(data, "label"), dev=held_out, progress=progress, **options)
