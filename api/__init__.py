"""Train, load and run semantic parsers.

model = semparse.train("examples.tsv")
model.parse("turn on the kitchen light").logical_form
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .grammar.errors import SemparseError

if TYPE_CHECKING:
    from .entailment import entail, entailer
    from .grammar.executor import Executor
    from .learn.model import Model
    from .learn.parser import Parser
    from .learn.parses import Parse
    from .learn.reports import Evaluation, Progress
    from .loading import load, load_grammar
    from .training import cross_validate, train

__all__ = [
    "Evaluation",
    "Executor",
    "Model",
    "Parse",
    "Parser",
    "Progress",
    "SemparseError",
    "cross_validate",
    "entail",
    "entailer",
    "load",
    "load_grammar",
    "train",
]
_HOMES = {
    "Evaluation": ".learn.reports",
    "Executor": ".grammar.executor",
    "Model": ".learn.model",
    "Parse": ".learn.parses",
    "Parser": ".learn.parser",
    "Progress": ".learn.reports",
    "entail": ".entailment",
    "entailer": ".entailment",
    "load": ".loading",
    "load_grammar": ".loading",
    "train": ".training",
    "cross_validate": ".training",
}

if not TYPE_CHECKING:

    def __getattr__(name):
        """Names are imported on first use, so that the command line starts without numpy."""
        if name not in _HOMES:
            raise AttributeError(f"module 'semparse' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name], __name__), name)
