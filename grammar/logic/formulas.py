"""Print terms as logicians write them: in Unicode, in LaTeX, or in the syntax of `nltk.sem`."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from .printing import fresh_name, show
from .quantifiers import BINDERS, first_order
from .terms import App, Lam, Term, Var


class Style(NamedTuple):
    signs: Mapping[str, str]
    name: Callable[[str], str]
    """How a constant is spelled."""


def _latex_name(name: str) -> str:
    return r"\mathit{" + re.sub(r"[_#$%&{}]", r"\\\g<0>", re.sub(r"[\\^~]", "", name)) + "}"


def _nltk_name(name: str) -> str:
    """NLTK takes a single letter for a variable, and has a few reserved words."""
    name = re.sub(r"\W", "_", name)
    reserved = r"[A-Za-z]\d*|all|and|exists?|forall|iff|implies|iota|not|or|some"
    return f"{name}_" if re.fullmatch(reserved, name) else name


_SIGNS = ("and", "or", "implies", "eq", "not", "forall", "exists", "lambda", "true")
STYLES = {
    name: Style(dict(zip(_SIGNS, signs, strict=True)), spell)
    for name, signs, spell in (
        ("unicode", ["∧", "∨", "→", "=", "¬", "∀", "∃", "λ", "⊤"], show),
        (
            "latex",
            [
                r"\land",
                r"\lor",
                r"\rightarrow",
                "=",
                r"\lnot ",
                r"\forall ",
                r"\exists ",
                r"\lambda ",
                r"\top",
            ],
            _latex_name,
        ),
        ("nltk", ["&", "|", "->", "=", "-", "all ", "exists ", "\\", "(all x.(x = x))"], _nltk_name),
    )
}


def show_formula(term: Term, style: str, bound: tuple[str, ...] = ()) -> str:
    """NLTK has no determiners, so its style spells out those that first-order logic can."""
    return _Printer(STYLES[style]).show(first_order(term) if style == "nltk" else term, bound)


class _Printer:
    def __init__(self, style: Style) -> None:
        self.signs, self.name = style

    def show(self, term: Term, bound: tuple[str, ...]) -> str:
        if type(term) is Lam:
            return self.binder("lambda", term, bound)
        if type(term) is Var:
            return bound[term.depth]
        if type(term) is not App:
            return (
                self.signs["true"] if term == "true" else self.name(term) if type(term) is str else show(term)
            )
        head, args = term
        if head in BINDERS and len(args) == 1 and type(args[0]) is Lam:
            return self.binder(str(head), args[0], bound)
        if head == "not" and len(args) == 1:
            return self.signs["not"] + self.show(args[0], bound)
        if head in ("and", "or") or (head in ("implies", "eq") and len(args) == 2):
            parts = [self.show(part, bound) for part in _operands(term)] or [self.signs["true"]]
            return f"({f' {self.signs[str(head)]} '.join(parts)})" if parts[1:] else parts[0]
        return f"{self.show(head, bound)}({', '.join(self.show(arg, bound) for arg in args)})"

    def binder(self, sign: str, function: Lam, bound: tuple[str, ...]) -> str:
        name = fresh_name(function, bound)
        return f"{self.signs[sign]}{name}.{self.show(function.body, (name, *bound))}"


def _operands(term: App) -> Iterator[Term]:
    """Nested conjunctions are one conjunction, and `true` adds nothing to it. Disjunctions nest likewise."""
    for arg in term.args:
        if type(arg) is App and arg.head == term.head and term.head in ("and", "or"):
            yield from _operands(arg)
        elif (arg, term.head) != ("true", "and"):
            yield arg
