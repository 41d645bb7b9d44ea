"""Words for the terminals of a grammar, when sentences are sampled from it."""

import re
import string
from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from random import Random
from typing import Any

import numpy as np

from ..grammar.chart.pieces import wildcards
from ..grammar.syntax.binary import Symbol
from ..grammar.syntax.splitting import COPY
from ..grammar.syntax.tokens import normal, words
from ..grammar.syntax.wordclasses import readings
from .explaining.associations import word_scores
from .features import OWN_WORD, UNKNOWN
from .linear import Linear

LIKELIEST = 8
"""How many of the words that a model knows may stand for a wildcard in one role."""
NUMERALS = [*range(1, 13), *range(15, 65, 5), 75, 100, 250]
OPEN_WORDS = """
    Ada Ben Maya Omar student students teacher teachers dog dogs book books city cities letter letters
    see sees saw seen seeing admire admires admired admiring write writes wrote written writing
    follow follows followed following happy tall young famous quickly quietly
"""
"""For terminals under `@words`, whose classes are those of English."""
_CHARACTERS = string.ascii_letters + string.digits + string.punctuation


class Words:
    def __init__(self, linear: Linear, random: Random) -> None:
        self.linear, self.random, self.scores = linear, random, word_scores(linear)
        self.known = linear.vocabulary.values["word"]
        rules, self.scanner = linear.grammar.rules, linear.grammar.scanner
        written = [phrase for terminal in rules.terminals.values() for phrase in terminal.phrases]
        written += [entry.phrase for entry in rules.entries]
        as_typed = {
            " ".join(words(phrase, self.scanner.kept)): " ".join(phrase.split()) for phrase in written
        }
        self.phrases: dict[int, list[str]] = {}
        for phrase, fillers in self.scanner.phrases.items():
            for terminal in dict.fromkeys(terminal for terminal, _, _ in fillers):
                self.phrases.setdefault(terminal, []).append(as_typed.get(phrase, phrase))
        for word in OPEN_WORDS.split() if self.scanner.classes else ():
            for name, _ in readings(word, False, True):
                for terminal in self.scanner.classes.get(name, ()):
                    self.phrases.setdefault(terminal, []).append(word)
        for terminal, category in self.scanner.computed:
            self.phrases[terminal] = [
                word for word in self.known if category.knows(word) and category.values((word,))
            ]
        self.regexes = {terminal: regex for regex, terminal in self.scanner.regexes}
        self.wildcards = wildcards(self.scanner)
        self.roles = {role: number for number, role in enumerate(linear.grammar.compiled.roles)}

    def is_guess(self, symbol: Symbol) -> bool:
        """Whether a terminal takes any word at all, and the word does not reach the meaning."""
        return symbol.terminal in self.wildcards and not (symbol.role and symbol.role[0] == COPY)

    def source(self, symbol: Symbol) -> Callable[[], str] | None:
        """A function that gives some words that the terminal matches, or None if no such words are known."""
        role = self.roles.get(symbol.role or ("", ""))
        if (regex := self.regexes.get(symbol.terminal)) is None:
            phrases = self.phrases.get(symbol.terminal)
            return (lambda: self.random.choice(phrases)) if phrases else None
        if role is not None and (likely := self.likeliest(regex, role)):
            numbers = self.linear.vocabulary.numbers[OWN_WORD]
            weights = np.exp(self.scores[[numbers[word] - UNKNOWN - 1 for word in likely], role]).tolist()
            return lambda: self.random.choices(likely, weights)[0]
        return lambda: self.matching(regex)

    def likeliest(self, regex: re.Pattern[str], role: int) -> list[str]:
        ranked = np.argsort(-self.scores[:, role], kind="stable")[
            : np.count_nonzero(self.scores[:, role] > 0)
        ]
        return [self.known[n] for n in ranked.tolist() if regex.fullmatch(self.known[n])][:LIKELIEST]

    def matching(self, regex: re.Pattern[str]) -> str:
        """A made-up word or an everyday number if one matches, since those are easy to read."""
        choose = self.random.choice
        word = "".join(choose("bdfgklmnprstvz") + choose("aeiou") for _ in range(choose((2, 2, 3))))
        plain = [word, word.title(), str(choose(NUMERALS))]
        return next(filter(regex.fullmatch, plain), None) or _Spelling(self.random).of(_parsed(regex.pattern))


@cache
def _parsed(pattern: str) -> Any:
    return import_module("re._parser").parse(pattern)  # The standard library has no public name for it.


class _Spelling:
    """A short string for a parsed regex. Anchors and lookarounds are passed over, so it may fail to match."""

    def __init__(self, random: Random) -> None:
        self.random, self.groups = random, dict[int, str]()

    def of(self, parts: Sequence[tuple[Any, Any]]) -> str:
        return "".join(self.part(str(kind), value) for kind, value in parts)

    def part(self, kind: str, value: Any) -> str:
        if kind == "LITERAL":
            return chr(value)
        if kind in ("ANY", "NOT_LITERAL"):
            return self.random.choice(string.ascii_lowercase)
        if kind == "IN":
            return self.random.choice(_members(tuple(value)))
        if kind == "BRANCH":
            return self.of(self.random.choice(value[1]))
        if kind.endswith("_REPEAT"):
            least, most, body = value
            count = min(self.random.randint(least, min(most, least + 2)), 100)
            return "".join(self.of(body) for _ in range(count))
        if kind == "SUBPATTERN":
            self.groups[value[0]] = self.of(value[-1])
            return self.groups[value[0]]
        if kind == "ATOMIC_GROUP":
            return self.of(value)
        return self.groups.get(value, "") if kind == "GROUPREF" else ""


@cache
def _members(items: tuple[tuple[Any, Any], ...]) -> str:
    """Some characters of a class such as `[a-f\\d]`."""
    found = ""
    for kind, value in items:
        if str(kind) == "CATEGORY":
            letter = str(value).rpartition("_")[2][0]
            found += "".join(
                re.findall("\\" + (letter if "NOT" in str(value) else normal(letter)), _CHARACTERS)
            )
        elif str(kind) != "NEGATE":
            first, last = value if str(kind) == "RANGE" else (value, value)
            found += "".join(map(chr, range(first, min(last, first + 200) + 1)))
    if str(items[0][0]) == "NEGATE":
        found = "".join(character for character in _CHARACTERS if character not in found)
    return found or " "
