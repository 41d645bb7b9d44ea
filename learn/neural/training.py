"""From a file of examples to a trained model."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...data.examples import Examples
from ...data.files import StrPath
from ...grammar.errors import SemparseError
from ..model import Model
from ..reports import Progress
from .base import EncoderModel
from .encoders import encoder_named
from .encoders.base import Trees
from .heads import Task
from .items import Item, read_items, task_of
from .model import NeuralModel
from .predictor import Predictor
from .sentences import Reader, Sentence, kept_whole
from .settings import Settings
from .starting import hold_out, inherited, own_parser, refuse_other_encoders_options, starting_network
from .supervised import Supervised
from .trainer import device, seeded

SAMPLED_FROM = 8
"""How many of the parser's best derivations a sampled one is drawn from."""


def train(
    examples: Examples,
    encoder: str | None = None,
    *,
    dev: Examples | None = None,
    epochs: int | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    checkpoint: StrPath | None = None,
    parser: Model[Any] | None = None,
    init: Model[Any] | None = None,
    **options: Any,
) -> NeuralModel:
    """Learn what the columns ask for. The best model so far is always in the file `checkpoint`."""
    options = inherited(init, options | ({} if encoder is None else {"encoder": encoder}))
    settings = Settings.from_options(epochs=epochs, seed=seed, **options)
    progress = progress or Progress()
    refuse_other_encoders_options(settings)
    parser, trees = own_parser(parser, settings), encoder_named(settings.encoder).trees
    _refuse_idle_options(settings, examples, parser)
    reader, items, phrase_labels = _read(examples, settings, _first_reader(parser, init))
    task = task_of(examples, items)
    items = _usable(examples, items, progress)
    progress.note(
        f"learning {_describe(task, phrase_labels)} from {len(items)} examples with {settings.encoder}"
    )
    if trees is not Trees.ALWAYS:
        reader = replace(reader, parser=None)
    items, held_out = (
        (items, _dev_items(dev, task, reader, trees)) if dev else hold_out(items, settings, progress)
    )
    if trees is Trees.TO_TRAIN:
        held_out = [item._replace(sentences=[Sentence(s.words) for s in item.sentences]) for item in held_out]

    sentences = [sentence for item in items for sentence in item.sentences]
    with seeded(seed):
        vocabulary, productions, sentence_network = starting_network(settings, sentences, progress, init)
        network = Predictor(sentence_network, task, settings).to(device())
        model = NeuralModel(
            settings=settings,
            task=task,
            reader=reader,
            vocabulary=vocabulary,
            productions=productions,
            network=network,
        )
        return model.fitted(Supervised(task, settings, items, held_out, phrase_labels), progress, checkpoint)


def _refuse_idle_options(settings: Settings, examples: Examples, parser: Model[Any] | None) -> None:
    if settings.derivations == "sample" and not parser:
        raise SemparseError("--derivations sample needs a parser to sample from; add --parser MODEL")
    if settings.align and not examples.has("utterance2"):
        raise SemparseError("--align compares pairs, and there is no utterance2 column", examples.name)


def _first_reader(parser: Model[Any] | None, init: Model[Any] | None) -> Reader:
    """Rows with no tree get one as they did for the model to start from."""
    reader = init.reader if isinstance(init, EncoderModel) else Reader()
    return Reader(parser=parser or reader.parser, balanced=reader.balanced)


def _read(examples: Examples, settings: Settings, reader: Reader) -> tuple[Reader, list[Item], bool]:
    """The reader for this kind of text, the items, and whether the tags of their trees are labels."""
    trees, paired = encoder_named(settings.encoder).trees, examples.has("utterance2")
    if trees is Trees.LATENT:
        return Reader(), read_items(examples, Reader(), paired, trees=False), False
    k = SAMPLED_FROM if settings.derivations == "sample" else 1
    if trees is Trees.NEVER:
        rows = [row for row in examples.rows if row.tree and not paired]
        with_trees = read_items(examples.subset(rows), reader, paired, trees=True)
    else:
        with_trees = read_items(examples, reader, paired, trees=True, k=k)
    reader = replace(reader, whole=kept_whole(s for item in with_trees for s in item.sentences))
    items = with_trees
    if trees is Trees.NEVER:
        by_row = {item.row: item for item in with_trees}
        items = [by_row.get(item.row, item) for item in read_items(examples, reader, paired, trees=False)]

    roots = {item.row: item.sentences[0].trees[0].tags[-1] for item in with_trees if item.row.tree}
    phrase_labels = not paired and bool(roots) and all(row.label == tag for row, tag in roots.items())
    if phrase_labels and settings.productions:
        raise SemparseError(
            "the tags of these trees are the labels to learn, so --productions would give the answer away",
            examples.name,
        )
    return reader, items, phrase_labels


def _usable(examples: Examples, items: Sequence[Item], progress: Progress) -> list[Item]:
    for item in items:
        if item.label is None and math.isnan(item.score):
            raise examples.error(item.row, "this row has no label or score; fill it in or remove the row")
    unparsed = [str(item.row.line) for item in items if not item.sentences]
    if len(unparsed) == len(items):
        raise SemparseError("the parser gives a tree for no row; train it on text like this", examples.name)
    if unparsed:
        progress.note(f"left out {len(unparsed)} row(s) with no parse, such as line {unparsed[0]}")
    return [item for item in items if item.sentences]


def _dev_items(dev: Examples, task: Task, reader: Reader, trees: Trees) -> list[Item]:
    if not ((task.labels and dev.has("label")) or (task.scores and dev.has("score"))):
        raise SemparseError("the dev file needs the training file's label or score column", dev.name)
    return read_items(dev, reader, task.paired, trees is Trees.ALWAYS)


def _describe(task: Task, phrase_labels: bool) -> str:
    targets = [f"{len(task.labels)} labels"] * bool(task.labels) + ["a score"] * bool(task.scores)
    units = "pairs" if task.paired else "sentences and their phrases" if phrase_labels else "sentences"
    return f"{' and '.join(targets)} of {units}"
