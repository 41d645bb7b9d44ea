"""Print terms, in a notation that the reader reads back."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import count, islice
from typing import NamedTuple

from .reading import NUMERAL, SYMBOL
from .terms import LIST, App, Copy, Hole, Lam, Splice, Term, Text, Var, subterms

_STRINGS = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")


class Notation(NamedTuple):
    style: str = "call"
    """`call`, `curried` or `sexpr`; or, for printing a parse, one of the styles in formulas.py."""
    quote: str = "'"
    comma: str = ", "

    @classmethod
    def of(cls, forms: Iterable[str]) -> "Notation":
        """The notation that most of these forms are written in."""
        sample = "\n".join(islice(forms, 1000))
        quotes = [string[0] for string in _STRINGS.findall(sample)]
        bare = _STRINGS.sub("s", sample)
        compound = [form for form in bare.split("\n") if "(" in form]
        sexpr = 2 * sum(form.startswith("(") for form in compound) > len(compound)
        return cls(
            "sexpr" if sexpr else "curried" if bare.count(")(") > bare.count(",") else "call",
            '"' if quotes.count('"') > quotes.count("'") else "'",
            "," if bare.count(",") > 2 * bare.count(", ") else ", ",
        )


CALLS = Notation()


def show(term: Term, notation: Notation = CALLS, bound: tuple[str, ...] = ()) -> str:
    """`bound` names the enclosing lambdas' variables, innermost first."""
    if type(term) is App:
        head = term.head
        args = [str(arg) if type(arg) is int else show(arg, notation, bound) for arg in term.args]
        if head == LIST:
            return f"[{notation.comma.join(args)}]"
        name = _symbol(head) if type(head) is str else show(head, notation, bound)
        if type(head) is Lam:
            name = f"({name})"
        elif head == "text" and [type(arg) for arg in term.args] == [Hole]:
            name = "`text`"
        if (notation.style == "sexpr" and (args or type(head) is str)) or type(head) in (int, float, Text):
            return f"({' '.join([name, *args])})"
        return f"{name}({(')(' if notation.style == 'curried' else notation.comma).join(args)})"
    if type(term) is str:
        return _symbol(term)
    if type(term) is Text:
        return _quoted(term.value, notation.quote)
    if type(term) is Var:
        return bound[term.depth]
    if type(term) is Lam:
        name = fresh_name(term, bound)
        body = show(term.body, notation, (name, *bound))
        if notation.style != "sexpr":
            return f"\\{name}. {body}"
        # The first dot would be taken for the end of the variables.
        return f"(lambda {name}{'.' * (type(term.body) is str and '.' in body)} {body})"
    if type(term) is Hole:
        return f"${term.child + 1}"
    if type(term) is Copy:
        return f"text(${term.child + 1})"
    if type(term) is Splice:
        return f"*{show(term.items, notation, bound)}"
    return repr(term)


def fresh_name(term: Lam, bound: tuple[str, ...]) -> str:
    """A name for a lambda's variable that hides neither a constant nor another variable."""
    taken = {part for part in subterms(term) if type(part) is str}.union(bound)
    return next(name for name in _names() if name not in taken)


def _names() -> Iterator[str]:
    yield from "xyzuvw"
    yield from (f"x{n}" for n in count(1))


@lru_cache(maxsize=4096)
def _symbol(name: str) -> str:
    plain = re.fullmatch(SYMBOL, name) and not NUMERAL.fullmatch(name)
    special = name == "lambda" or name.startswith(("$", "*$", "*@", "‘", "’", "“"))
    return name if plain and not special else _quoted(name, "`")


def _quoted(text: str, quote: str) -> str:
    text = text.replace("\\", "\\\\").replace(quote, "\\" + quote)
    return quote + text.replace("\n", "\\n").replace("\t", "\\t").replace("\r", "\\r") + quote
