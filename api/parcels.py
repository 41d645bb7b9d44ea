"""A model packed for another process, which may be on another machine."""

import os
import re
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from .data.grammars import import_named, installed_executor
from .data.tables import TableFiles
from .grammar.errors import SemparseError
from .grammar.logic.printing import Notation
from .learn.model import Model
from .learn.parser import Parser
from .loading import load


class Parcel(NamedTuple):
    content: bytes
    """The model file."""
    executor: object = None
    features: Any = None
    tables: str | None = None
    notation: Notation | None = None
    min_confidence: float | None = None

    @classmethod
    def of(cls, model: Model[Any], executor: str | None, features: str | None) -> "Parcel":
        """`executor` and `features` are names to import in the place of the model's own objects."""
        with tempfile.TemporaryDirectory() as folder:
            model.save(path := Path(folder, "model"))
            content = path.read_bytes()
        if not isinstance(model, Parser):
            return cls(content, _absolute(executor) or getattr(model, "executor", None))
        source = getattr(model.executor, "source", None)
        return cls(
            content,
            _absolute(executor) or _own_executor(model),
            _absolute(features) or (model.reranker and model.reranker.features),
            os.fspath(source.path) if isinstance(source, TableFiles) else None,
            model.notation,
            model.min_confidence,
        )

    def open(self) -> Model[Any]:
        features: Any = import_named(self.features) if isinstance(self.features, str) else self.features
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "model")).write_bytes(self.content)
            try:
                model = load(path, executor=self.executor, tables=self.tables, features=features)
            except SemparseError as error:
                place = "" if error.path == os.fspath(path) else f"{error.path}: "
                raise SemparseError(f"a worker cannot open the model: {place}{error.message}") from None
        if isinstance(model, Parser) and self.notation:
            model.notation, model.min_confidence = self.notation, self.min_confidence
        return model


def _absolute(name: str | None) -> str | None:
    """A worker may have another working folder."""
    return os.path.abspath(name) if name and re.search(r"\.py(:\w+)?$", name) else name


def _own_executor(parser: Parser) -> object:
    """The executor, unless loading the model file gives it."""
    if parser.attachments.keys() & {"tables", "world"}:
        return None
    installed = installed_executor(parser.executor_name) if parser.executor_name else None
    return None if parser.executor is installed else parser.executor
