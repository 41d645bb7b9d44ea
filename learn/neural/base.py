"""What every model with a sentence encoder shares: reading lines, `embed`, and most of its file."""

import re
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from ...data.files import StrPath
from ...grammar.errors import SemparseError
from ..model import Model, R
from ..modelfile import Stored
from ..parser import KIND as PARSER_KIND
from ..parser import Parser
from ..reports import Curve, Progress, Recording
from .encoders.base import Trees
from .network import Network, SentenceNetwork
from .restoring import finite_weights, restored_network
from .sentences import Reader, Sentence
from .settings import Settings
from .trainer import Objective, fit
from .vocabulary import Vocabulary, restore_vocabulary

N = TypeVar("N", bound=Network)
_BETWEEN_PAIR = re.compile(r"\t|\|\|\|")
_PARSER = "parser/"


@dataclass(frozen=True, kw_only=True)
class EncoderModel(Model[R], Generic[R, N]):
    kind: ClassVar[str]
    settings: Settings
    reader: Reader
    vocabulary: Vocabulary = field(repr=False)
    productions: Sequence[str] = field(repr=False)
    network: N = field(repr=False)
    history: Curve = field(default_factory=list, repr=False)

    @property
    def _trees(self) -> Trees:
        return self.network.sentences.encoder.trees

    def curve(self) -> Curve:
        return self.history

    def embed(self, texts: Sequence[str]) -> tuple[NDArray[np.float32], list[str | None]]:
        """A row for each sentence, and for each why it could not be read, if so: its row is then zeros."""
        inputs, errors = self._read(texts)
        return self.network.embed(inputs), errors

    def fitted(
        self, objective: Objective[N], progress: Progress, checkpoint: StrPath | None, **limits: int
    ) -> Self:
        """The model after training. The best one so far is always in the file `checkpoint`."""
        recording = Recording(progress)
        model = replace(self, history=recording.curve)

        def keep(best: N) -> None:
            if checkpoint is not None:
                replace(model, network=best).save(checkpoint)

        return replace(model, network=fit(self.network, objective, self.settings, recording, keep, **limits))

    def stored(self) -> Stored:
        arrays = {name: weight.numpy(force=True) for name, weight in self.network.state_dict().items()}
        document: dict[str, Any] = {
            "settings": asdict(replace(self.settings, vectors=None)),  # A path would tell of the machine.
            "whole": sorted(self.reader.whole),
            "balanced": self.reader.balanced,
            "vocabulary": self.vocabulary.document(),
            "productions": self.productions,
            "curve": self.history,
            **self._document(),
        }
        if self.reader.parser:
            parser = self.reader.parser.stored()
            document["parser"] = parser.document
            arrays |= {_PARSER + name: array for name, array in parser.arrays.items()}
        return Stored(self.kind, document, arrays)

    @abstractmethod
    def _document(self) -> dict[str, Any]:
        """What else the file holds."""

    def _read(
        self, texts: Sequence[str], paired: bool = False
    ) -> tuple[list[list[Sentence]], list[str | None]]:
        read = self.reader.tree_or_parsed if self._trees is Trees.ALWAYS else self.reader.plain
        inputs: list[list[Sentence]] = [[] for _ in texts]
        errors: list[str | None] = [None] * len(texts)
        for place, text in enumerate(texts):
            parts = _BETWEEN_PAIR.split(text.strip()) if paired else [text]
            try:
                if paired and len(parts) != 2:
                    raise SemparseError("this model compares two sentences; put a tab or ||| between them")
                inputs[place] = [read(part) for part in parts]
            except SemparseError as error:
                errors[place] = str(error)
        return inputs, errors


def restored_parts(
    stored: Stored, settings: Settings, build: Callable[[SentenceNetwork], Network]
) -> dict[str, Any]:
    """The fields of an `EncoderModel`, from its file."""
    document = stored.document
    vocabulary, productions = restore_vocabulary(document["vocabulary"]), document["productions"]
    arrays = {name: array for name, array in stored.arrays.items() if not name.startswith(_PARSER)}
    network = restored_network(build, vocabulary, productions, settings, finite_weights(arrays))
    parser = _parser(stored) if "parser" in document else None
    return {
        "settings": settings,
        "reader": Reader(frozenset(document["whole"]), parser, bool(document["balanced"])),
        "vocabulary": vocabulary,
        "productions": productions,
        "network": network,
        "history": [dict(epoch) for epoch in document["curve"]],
    }


def _parser(stored: Stored) -> Model[Any]:
    return Parser.restore(Stored(PARSER_KIND, stored.document["parser"], stored.arrays_under(_PARSER)))
