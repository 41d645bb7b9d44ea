"""What comes before training, for any objective: checks, held-out rows and the first weights."""

from collections.abc import Sequence
from random import Random
from typing import Any, TypeVar

import torch

from ...grammar.errors import SemparseError
from ..model import Model
from ..parser import Parser
from ..reports import Progress
from .base import EncoderModel
from .encoders import ENCODERS, encoder_named
from .encoders.base import Trees
from .network import SentenceNetwork
from .pretrained import RANDOM_SPREAD, starting_vectors
from .sentences import Sentence
from .settings import Settings, flag
from .vocabulary import Vocabulary, Words

T = TypeVar("T")
LEAST_HELD_OUT = 20
MOST_HELD_OUT = 2000


def inherited(init: Model[Any] | None, options: dict[str, Any]) -> dict[str, Any]:
    """The options, with those that the model to start from decides."""
    if init is None:
        return options
    if not isinstance(init, EncoderModel):
        raise SemparseError("--init needs a model trained with --objective, or on labels with --encoder")
    if options.get("vectors"):
        raise SemparseError("--init brings its own word vectors; leave out --vectors")
    fixed = {name: getattr(init.settings, name) for name in ("encoder", "size", "productions")}
    for name, value in fixed.items():
        if options.get(name, value) != value:
            raise SemparseError(f"the model of --init has the {name} {value}; leave out {flag(name)}")
    return options | fixed


def own_parser(parser: Model[Any] | None, settings: Settings) -> Parser | None:
    """The parser as a model file will hold it, with no executor, so that it gives the same trees then as now."""
    if parser is None:
        return None
    if encoder_named(settings.encoder).trees in (Trees.NEVER, Trees.LATENT):
        raise SemparseError(f"{settings.encoder} reads no trees; leave out --parser")
    if not isinstance(parser, Parser):
        raise SemparseError("--parser needs a grammar model, and this is a neural one")
    return Parser.restore(parser.stored())


def refuse_other_encoders_options(settings: Settings) -> None:
    """An option that would change nothing is a mistake worth telling."""
    for name, default in vars(Settings(settings.encoder)).items():
        heeding = [encoder for encoder, kind in ENCODERS.items() if name in kind.options]
        if heeding and settings.encoder not in heeding and default != getattr(settings, name):
            raise SemparseError(f"{flag(name)} is for {', '.join(heeding)}, not for {settings.encoder}")


def hold_out(items: Sequence[T], settings: Settings, progress: Progress) -> tuple[list[T], list[T]]:
    """Items to train on, and items to choose the best epoch by."""
    count = held_out_count(len(items), MOST_HELD_OUT, settings, progress)
    shuffled = Random(settings.seed).sample(items, len(items))
    return (shuffled[count:], shuffled[:count]) if count else (list(items), shuffled[:MOST_HELD_OUT])


def held_out_count(rows: int, most: int, settings: Settings, progress: Progress) -> int:
    count = min(int(rows * settings.hold_out), most)
    if count < LEAST_HELD_OUT:
        progress.note("no examples are held out, so the dev figures are those of training rows")
        return 0
    progress.note(f"holding out {count} examples to choose the best epoch; --dev names others")
    return count


def starting_network(
    settings: Settings, sentences: Sequence[Sentence], progress: Progress, init: Model[Any] | None
) -> tuple[Vocabulary, Sequence[str], SentenceNetwork]:
    """The vocabulary, productions and untrained network for these sentences, or a copy of those of `init`."""
    words = {word for sentence in sentences for word in sentence.words}
    if not isinstance(init, EncoderModel):
        trees = [tree for sentence in sentences for tree in sentence.trees] if settings.productions else []
        productions = sorted({name for tree in trees for name in tree.productions()})
        vocabulary, table = starting_vectors(settings, words, progress)
        return vocabulary, productions, SentenceNetwork(vocabulary, table, settings, productions)
    vocabulary = init.vocabulary.extended(words) if isinstance(init.vocabulary, Words) else init.vocabulary
    known = init.network.sentences.table.weight.detach().cpu()
    table = torch.cat([known, RANDOM_SPREAD * torch.randn(vocabulary.size - len(known), known.shape[1])])
    network = SentenceNetwork(vocabulary, table, settings, init.productions)
    network.encoder.load_state_dict(init.network.sentences.encoder.state_dict())
    return vocabulary, init.productions, network
