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
    from .inspecting import inspect_grammar, inspect_model
    from .learn.evaluation.drawing import draw_svg
    from .learn.explaining.explanation import Explanation, explain
    from .learn.model import Model
    from .learn.parser import Parser
    from .learn.parses import Parse
    from .learn.reports import Evaluation, Progress
    from .learn.sampling import sample
    from .loading import load, load_grammar
    from .predictions import evaluate_predictions
    from .teaching import Teacher
    from .training import cross_validate, train
    from .workers import Workers

__all__ = [
    "Evaluation",
    "Executor",
    "Explanation",
    "Model",
    "Parse",
    "Parser",
    "Progress",
    "SemparseError",
    "Teacher",
    "Workers",
    "cross_validate",
    "draw_svg",
    "entail",
    "entailer",
    "evaluate_predictions",
    "explain",
    "inspect_grammar",
    "inspect_model",
    "load",
    "load_grammar",
    "sample",
    "train",
]
_HOMES = {
    "Evaluation": ".learn.reports",
    "Executor": ".grammar.executor",
    "Explanation": ".learn.explaining.explanation",
    "Model": ".learn.model",
    "Parse": ".learn.parses",
    "Parser": ".learn.parser",
    "Progress": ".learn.reports",
    "Teacher": ".teaching",
    "Workers": ".workers",
    "cross_validate": ".training",
    "draw_svg": ".learn.evaluation.drawing",
    "entail": ".entailment",
    "entailer": ".entailment",
    "evaluate_predictions": ".predictions",
    "explain": ".learn.explaining.explanation",
    "inspect_grammar": ".inspecting",
    "inspect_model": ".inspecting",
    "load": ".loading",
    "load_grammar": ".loading",
    "sample": ".learn.sampling",
    "train": ".training",
}

if not TYPE_CHECKING:

    def __getattr__(name):
        """Names are imported on first use, so that the command line starts without numpy."""
        if name not in _HOMES:
            raise AttributeError(f"module 'semparse' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name], __name__), name)
