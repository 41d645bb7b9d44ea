"""The front door to training."""

from dataclasses import fields, replace
from itertools import compress
from random import Random
from typing import Any, overload

from .data.examples import Data, read_examples
from .data.files import StrPath
from .data.grammars import read_lexicon
from .grammar.errors import SemparseError
from .grammar.syntax.tokens import words
from .learn.induction import induce_rules
from .learn.metrics import Judgement, judge, summarize
from .learn.model import Model
from .learn.parser import Parser
from .learn.reports import Evaluation, Progress
from .learn.reranking import Features
from .learn.settings import Settings
from .learn.training import train_parser
from .loading import load_grammar, need_torch, untrained_parser


@overload
def train(data: Data, *, encoder: str, **options: Any) -> Model[Any]: ...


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

    `options` are the fields of `Settings` (`supervision`, `epochs`, `seed` ...), or with an `encoder` its own.
    """
    progress = progress or Progress()
    if encoder is not None:
        if any(each is not None for each in (grammar, lexicon, executor, world, tables, features)):
            raise SemparseError(
                "an encoder learns labels or scores, and takes no grammar, lexicon or executor"
            )
        return _train_encoder(data, encoder, dev, progress, options)
    if unknown := sorted(options.keys() - {field.name for field in fields(Settings)}):
        raise SemparseError(
            f"--{unknown[0].replace('_', '-')} is not an option for a parser; did you mean to add --encoder?"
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
        untrained.grammar, examples, settings, progress, untrained.executor, held_out, features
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
    if options.get("encoder"):
        raise SemparseError("--folds is for parsers; give an encoder a --dev file instead")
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


def _train_encoder(
    data: Data, encoder: str, dev: Data | None, progress: Progress, options: dict[str, Any]
) -> Model[Any]:
    need_torch()
    from .learn import neural

    options = {"epochs": None, "seed": 0, "checkpoint": None, "parser": None} | options
    held_out = None if dev is None else read_examples(dev, "label")
    return neural.train(read_examples(data, "label"), encoder, dev=held_out, progress=progress, **options)
