"""The arithmetic of Liang and Potts, "Bringing machine learning and compositional semantics together"."""

import operator
from fractions import Fraction
from types import MappingProxyType

from ...executor import Executor
from ...logic.terms import App, Term


class Arithmetic(Executor):
    synonyms = MappingProxyType({"×": "*", "¬": "neg", "−": "-", "÷": "/"})

    def normalize(self, term: Term) -> Term:
        if isinstance(term, int | float) and term < 0:
            return App("neg", (-term,))
        return super().normalize(term)


executor = Arithmetic(
    {
        "+": operator.add,
        "-": operator.sub,
        "*": operator.mul,
        "/": lambda top, bottom: Fraction(top) / Fraction(bottom),
        "neg": operator.neg,
    }
)
