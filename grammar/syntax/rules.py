"""A grammar as plain rules with meanings: the vocabulary that the loader, the compiler and the chart share."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from ..errors import SemparseError
from ..logic.meanings import check_meaning
from ..logic.printing import show
from ..logic.reading import read_meanings
from ..logic.terms import App, Copy, Hole, Term, Text, subterms

START = "start"
MAX_PRIORITY = 10**9

TYPED, VALUE = "@typed", "@token"
"""Meanings that read the production's own words: as a string, or as a number where they spell one."""


class Terminal(NamedTuple):
    """Matches its phrases, or one whole token by regex. With neither, a lexicon fills it."""

    phrases: Sequence[str] = ()
    pattern: str | None = None
    word_class: str | None = None
    """If set, a declared terminal also matches any English word that may be of this class."""

    @property
    def declared(self) -> bool:
        return not self.phrases and self.pattern is None


class Production(NamedTuple):
    """One alternative of a rule, with one candidate meaning and no EBNF.

    Categories that the loader made up (for groups, repetitions and copies) have names that start with `(`.
    An item is *silent* if its meaning is never needed: a plain terminal, or a made-up category that starts
    with `(~`. In `meaning`, `$n` counts only the items that are not silent.
    """

    category: str
    items: tuple[str, ...]
    meaning: Term
    rivals: int = 1
    """How many candidates the alternative has."""
    name: str = ""
    """What a derivation calls the node, such as `sign:neg`. Empty for a node that derivations leave out."""
    priority: float = 0
    path: str = ""
    line: int = 0
    label: str = ""
    """What features know it by, in place of its meaning's head. Typed grammars set this."""

    def error(self, message: str) -> SemparseError:
        return SemparseError(f"in the rule for {self.category}, {message}", self.path, self.line)


class Entry(NamedTuple):
    """A line of a lexicon."""

    phrase: str
    form: str
    label: str
    category: str = ""


class Rules(NamedTuple):
    productions: Sequence[Production]
    terminals: Mapping[str, Terminal]
    entries: Sequence[Entry] = ()
    """Phrases for the declared terminals."""
    ignored: Sequence[str] = ()
    """The terminals under `%ignore`."""
    source: str = ""

    def silent(self, item: str) -> bool:
        return item.startswith("(~") or (item in self.terminals and not self.terminals[item].declared)

    def to_json(self) -> dict[str, Any]:
        return {
            "productions": [p._replace(meaning=show(p.meaning), path="grammar") for p in self.productions],
            "terminals": self.terminals,
            "entries": self.entries,
            "ignored": self.ignored,
            "source": self.source,
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Rules":
        """Raises one of Python's own errors for anything that `to_json` could not have given."""
        productions = [
            Production(category, tuple(items), read_meanings(meaning)[0], *rest)
            for category, items, meaning, *rest in stored["productions"]
        ]
        terminals = {name: Terminal(*fields) for name, fields in stored["terminals"].items()}
        entries = list(map(Entry._make, stored["entries"]))
        rules = cls(productions, terminals, entries, stored["ignored"], stored["source"])
        _check_texts([rules.source], rules.ignored, terminals, chain.from_iterable(entries))
        for phrases, pattern, word_class in terminals.values():
            _check_texts(phrases, [each for each in (pattern, word_class) if each is not None])
        for production in productions:
            _check_production(production, rules)
        return rules


def _check_texts(*groups: Iterable[str]) -> None:
    for group in groups:
        if isinstance(group, str):
            raise TypeError("expected a list")
        "".join(group)


def _check_production(production: Production, rules: Rules) -> None:
    category, items, meaning, rivals, name, priority, path, line, label = production
    _check_texts([category, name, path, label], items)
    check_meaning(meaning)
    arity = sum(not rules.silent(item) for item in items)
    if (
        any(type(part) is Copy or (type(part) is Hole and part.child >= arity) for part in subterms(meaning))
        or category in rules.terminals
        or (rules.silent(category) and arity)
        or {type(rivals), type(line)} != {int}
        or type(priority) is bool
        or not abs(priority) <= MAX_PRIORITY
    ):
        raise ValueError("a production is not valid")


def made_up(category: str) -> bool:
    return category.startswith("(")


def entry_label(term: Term) -> str:
    """The head of a lexicon entry, or the kind of a literal."""
    if type(term) is App and type(term.head) is str:
        return term.head
    return {Text: "string", int: "numeral", float: "numeral"}.get(type(term), "constant")


def by_category(productions: Iterable[Production]) -> dict[str, list[Production]]:
    grouped: dict[str, list[Production]] = {}
    for production in productions:
        grouped.setdefault(production.category, []).append(production)
    return grouped


def reachable(edges: Mapping[str, Iterable[str]], origins: Iterable[str]) -> set[str]:
    """The origins, and all that the edges lead to from them."""
    found = set(origins)
    stack = list(found)
    while stack:
        new = set(edges.get(stack.pop(), ())) - found
        found |= new
        stack += new
    return found
