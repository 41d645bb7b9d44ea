r"""Comments that declare something about a grammar. Like meanings, they leave the file valid Lark.

// @type vp, noun: e -> t
// @constant not: t -> t
// @shift lift: e -> (e -> t) -> t = \x p. p(x)
// @words NOUN: singular
"""

import re
from typing import NamedTuple

from ..errors import SemparseError

KINDS = ("type", "constant", "shift", "words")
_START = re.compile(r"\s*//\s*@([a-z]+)\b")


class Declaration(NamedTuple):
    kind: str
    name: str
    value: str
    path: str
    line: int

    def error(self, message: str) -> SemparseError:
        return SemparseError(f"in @{self.kind} {self.name}, {message}", self.path, self.line)


def read_declarations(text: str, path: str) -> list[Declaration]:
    from difflib import get_close_matches

    found = []
    for number, line in enumerate(text.split("\n"), 1):
        if not (start := _START.match(line)):
            continue
        kind, (names, colon, value) = start[1], line[start.end() :].partition(":")
        if kind not in KINDS:
            if near := get_close_matches(kind, KINDS, 1, 0.75):
                raise SemparseError(f"@{kind} is not a declaration; write @{near[0]}", path, number)
            continue
        if not (colon and names.strip() and value.strip()):
            raise SemparseError(f"a declaration is written // @{kind} NAME, NAME: VALUE", path, number)
        found += [
            Declaration(kind, name, value.strip(), path, number) for name in names.replace(",", " ").split()
        ]
    return found


def declared_name(symbol: str) -> str:
    """What a declaration calls a rule or terminal: no template arguments, and no prefix from `%import`."""
    return symbol.split("{")[0].split("__")[-1]
