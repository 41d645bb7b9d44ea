"""Entailment between English sentences."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from .data.axioms import read_axioms
from .data.files import StrPath
from .grammar.errors import SemparseError
from .grammar.proof.prover import TIME_LIMIT
from .learn.entailment import Entailer, Entailment
from .learn.model import Model
from .learn.parser import Parser
from .loading import load_grammar

GRAMMAR = "english"


def entailer(
    model: Model[Any] | None = None, *, axioms: StrPath | None = None, time_limit: float | None = None
) -> Entailer:
    """A prover over a parser's readings: by default, those of the grammar `english`."""
    parser = model or load_grammar(GRAMMAR)
    if not isinstance(parser, Parser):
        raise SemparseError("a proof needs a parser's logical forms, and this model is an encoder")
    known = [] if axioms is None else read_axioms(axioms)
    return Entailer(parser, known, TIME_LIMIT if time_limit is None else time_limit)


_default_entailer = lru_cache(maxsize=1)(entailer)


def entail(premises: str | Sequence[str], hypothesis: str, *, explain: bool = False) -> Entailment:
    """Whether the premises entail the hypothesis. For axioms or another grammar, use `entailer`."""
    return _default_entailer().entail(
        [premises] if isinstance(premises, str) else premises, hypothesis, explain
    )
