"""What a network wrote for one line."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ....grammar.logic.terms import Term
from ...model import Branch


@dataclass(frozen=True)
class Translation:
    """A seq2seq model's reading. With an `error`, the rest is None."""

    utterance: str
    logical_form: str | None = None
    denotation: Any = None
    score: float | None = None
    """The log probability."""
    term: Term | None = field(default=None, repr=False)
    branch: Branch | None = field(default=None, repr=False)
    alternatives: Sequence["Translation"] = ()
    error: str | None = None

    def __bool__(self) -> bool:
        return self.error is None

    @property
    def confidence(self) -> float | None:
        """The network's own probability, which is not calibrated."""
        return None if self.score is None else math.exp(min(self.score, 0))

    def as_dict(self) -> dict[str, object]:
        score, confidence = self.score, self.confidence
        record: dict[str, object] = {
            "utterance": self.utterance,
            "derivation": None,
            "logical_form": self.logical_form,
            "denotation": self.denotation,
            "score": score and round(score, 4),
            "confidence": confidence and round(confidence, 4),
        }
        return record | {"error": self.error} if self.error else record

    def cells(self) -> list[str]:
        answer = "" if self.denotation is None else self.denotation
        return [
            self.logical_form or "",
            answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False),
        ]

    def text(self) -> str:
        return " = ".join(dict.fromkeys(filter(None, self.cells())))

    def tree(self) -> Branch | None:
        return self.branch


@dataclass(frozen=True)
class Rewriting:
    """A text model's reading: the sentence written back, or its neighbours."""

    utterance: str
    texts: Mapping[str, str | None]
    """`text`, or `previous` and `next`."""
    error: str | None = None
    alternatives: Sequence["Rewriting"] = ()

    def as_dict(self) -> dict[str, object]:
        record: dict[str, object] = {"utterance": self.utterance, **self.texts}
        return record | {"error": self.error} if self.error else record

    def cells(self) -> list[str]:
        return [text or "" for text in self.texts.values()]

    def text(self) -> str:
        return "" if self.error else " ||| ".join(self.cells())

    def tree(self) -> Branch | None:
        return None
