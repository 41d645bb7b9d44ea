"""From a file to a trained model, for each objective that writes."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from functools import partial
from typing import Any

from ....data.examples import Data, read_examples
from ....data.files import StrPath
from ....data.texts import read_sentences
from ....grammar.errors import SemparseError
from ...model import Model
from ...reports import Progress
from ..encoders import encoder_named
from ..encoders.base import Trees
from ..sentences import Reader, Sentence, kept_whole
from ..settings import Settings, flag
from ..starting import hold_out, inherited, own_parser, refuse_other_encoders_options, starting_network
from ..trainer import device, seeded
from .corpus import split_text, text_pairs
from .model import TEXT_WRITERS, TextModel
from .seq2seq import Seq2Seq
from .settings import WriterSettings
from .targets import learn_language, target_column, translation_pairs, writable
from .tokens import DRAWS, count_tokens
from .translator import Translator
from .writer import Pair, Writer, Writing

WRITERS: dict[str, type[Writer]] = {"seq2seq": Seq2Seq, **TEXT_WRITERS}
FEW_ROWS = 3000
"""Below this, `seq2seq` takes smaller batches and more dropout."""


def train(
    data: Data,
    objective: str,
    *,
    dev: Data | None = None,
    progress: Progress | None = None,
    checkpoint: StrPath | None = None,
    parser: Model[Any] | None = None,
    init: Model[Any] | None = None,
    supervision: str | None = None,
    **options: Any,
) -> TextModel | Translator:
    """`options` are the fields of `WriterSettings`. The best model so far is always in the file `checkpoint`."""
    if objective not in WRITERS:
        raise SemparseError(f"there is no objective named {objective}; choose from {', '.join(WRITERS)}")
    writer, progress = TEXT_WRITERS.get(objective), progress or Progress()
    if writer and supervision:
        raise SemparseError(f"{objective} learns from plain text; leave out --from")
    read = read_sentences if writer else partial(read_examples, target=supervision, usual="denotation")
    examples, held_out = read(data), None if dev is None else read(dev)
    sized = {} if writer else {"batch_size": 16} if len(examples.rows) < FEW_ROWS else {"dropout": 0.1}
    settings = _settings(objective, sized, inherited(init, options))
    trees = encoder_named(settings.encoder).trees
    reader = Reader(parser=own_parser(parser, settings), balanced=True)
    to_train, always = trees in (Trees.ALWAYS, Trees.TO_TRAIN), trees is Trees.ALWAYS

    if writer:
        lines, spare = split_text(examples, settings, progress, has_dev=dev is not None)
        pairs = text_pairs(writer, lines, reader, to_train, cut=True)
        checks = text_pairs(writer, held_out or spare, reader, always)
        counts = _text_tokens(pairs)
    else:
        column = target_column(examples, supervision)
        language = learn_language(examples, column)
        pairs = translation_pairs(examples, language, reader, to_train)
        if held_out:
            checks = translation_pairs(held_out, language, reader, always)
        else:
            pairs, checks = hold_out(pairs, settings, progress)
            checks = (
                checks if always else [pair._replace(source=Sentence(pair.source.words)) for pair in checks]
            )
        language = language._replace(longest=max(map(Pair.size, pairs)))
        counts = count_tokens(writable(pairs, language), least=1)
    what = "sentences" if writer else column.replace("_", " ") + "s"
    progress.note(f"learning {objective} from {len(pairs):,} {what} with {settings.encoder}")

    sources = [pair.source for pair in pairs]
    reader = replace(
        reader, whole=kept_whole(s for s in sources if s.trees), parser=reader.parser if always else None
    )
    with seeded(settings.seed):
        vocabulary, productions, sentences = starting_network(settings, sources, progress, init)
        parts: dict[str, Any] = {
            "settings": settings,
            "reader": reader,
            "vocabulary": vocabulary,
            "productions": productions,
        }
        model: TextModel | Translator
        if writer:
            model = TextModel(network=writer(sentences, counts, settings), **parts)
        else:
            model = Translator(
                network=language.network(sentences, counts, settings), language=language, **parts
            )
        network = model.network.to(device())
        writing = Writing(network, pairs, checks, progress)
        model = model.fitted(
            writing, progress, checkpoint, most_epochs=writing.most_epochs, patience=network.patience
        )
    if writing.best_warning:
        progress.note(f"in the model that is kept, {writing.best_warning}")
    return model


def _settings(objective: str, sized: Mapping[str, Any], options: Mapping[str, Any]) -> WriterSettings:
    writer = WRITERS[objective]
    own = {field.name for field in fields(WriterSettings)} - {field.name for field in fields(Settings)}
    for name in sorted(options.keys() & (own | {"align", "derivations"}) - {*writer.options}):
        raise SemparseError(f"{flag(name)} is not an option of --objective {objective}")
    settings = WriterSettings.from_options(**{**writer.defaults, **sized, **options}, objective=objective)
    refuse_other_encoders_options(settings)
    if objective == "recursive-autoencoder" and encoder_named(settings.encoder).trees is not Trees.ALWAYS:
        raise SemparseError(f"{objective} unfolds a tree, so its encoder is tree-lstm or tree-rnn")
    if objective == "language-model" and settings.encoder != writer.defaults["encoder"]:
        raise SemparseError("a language model reads no sentence; leave out --encoder and --init")
    return settings


def _text_tokens(pairs: Sequence[Pair]) -> dict[str, int]:
    """In a text of any size, the words that occur once stand for those that were never seen."""
    sentences = [pair.source.words for pair in pairs]
    counts = count_tokens(sentences, least=1)
    return counts if len(counts) <= DRAWS else count_tokens(sentences, least=2)
