"""Tokenise sentences and find where each terminal matches."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, chain, groupby
from typing import NamedTuple

import numpy as np

from ..errors import SemparseError
from ..logic.reading import NUMERAL, read_term
from ..logic.terms import App, Term, Text, number
from .rules import Entry, Rules
from .spelling import Speller
from .tables import Ints
from .tokens import MAX_CHARACTERS, MAX_TOKENS, marks, normal, token_pattern, words
from .wordclasses import NAME, inflected, open_spans

Filler = tuple[int, str | None, int]
"""A terminal that a phrase matches; its entry's form, if it has one; and which argument of that it means."""
WHOLE = -1


class Name(NamedTuple):
    """A span that a lexicon entry or a computed category covers."""

    start: int
    end: int
    terminal: int
    term: Term


class Computed(NamedTuple):
    """A category whose values are worked out apart from the main chart."""

    knows: Callable[[str], bool]
    values: Callable[[tuple[str, ...]], Sequence[tuple[int, int, Term]]]


class Sentence:
    def __init__(self, scanner: "Scanner", text: str, tokens: list[str], names: Sequence[Name]) -> None:
        self.scanner, self.text, self.tokens, self.names = scanner, text, tokens, names

    @cached_property
    def places(self) -> list[tuple[int, int]]:
        found = self.scanner.pattern.finditer(self.text)
        return [match.span() for match in found if not self.scanner.ignores(match[0])]

    def typed(self, start: int, end: int) -> str:
        """The text of some tokens, with whatever stands between them."""
        if end == start or (end - start == 1 and not self.scanner.lemmas):
            return "".join(self.tokens[start:end])
        return self.text[self.places[start][0] : self.places[end - 1][1]]

    def value(self, start: int, end: int) -> Term:
        """What `$n` gives for a terminal: a number if it spells one, and otherwise its text."""
        text = self.typed(start, end)
        return number(plain) if NUMERAL.fullmatch(plain := normal(text)) else Text(text)


class Batch(NamedTuple):
    """Sentences whose tokens and hits are laid end to end."""

    sentences: list[Sentence]
    types: list[str]
    """The distinct tokens, as typed."""
    ids: Ints
    """(tokens,) Each token's place in `types`."""
    token_offsets: Ints
    hits: Ints
    """A hit's entry is a place in its sentence's `names`."""
    hit_offsets: Ints

    def hits_of(self, sentence: int) -> Ints:
        return self.hits[self.hit_offsets[sentence] : self.hit_offsets[sentence + 1]]


class Scanner:
    def __init__(self, rules: Rules, computed: Mapping[str, Computed]) -> None:
        literals = [phrase for terminal in rules.terminals.values() for phrase in terminal.phrases]
        self.kept = frozenset().union(*map(marks, literals))
        self.pattern = token_pattern(self.kept)
        self.numbers: dict[str, dict[str, int]] = {name: {} for name in rules.terminals}
        """Each terminal's number, by the label of its lexicon entries; by `""` if it is a plain terminal."""
        self.labels: list[str] = []
        self.wide: set[int] = set()
        self.worded: set[int] = set()
        self.regexes: list[tuple[re.Pattern[str], int]] = []
        self.phrases: dict[str, list[Filler]] = {}
        """From words joined by spaces to what they fill."""
        self.prefixes: set[str] = set()
        self.speller: Speller | None = None
        self.classes: dict[str, list[int]] = {}
        """The terminals of each open word class."""
        self.lemmas: dict[str, str] = {}
        """For each form of a lexicon's word, the word: features then treat its forms alike."""
        for name, terminal in rules.terminals.items():
            if terminal.word_class:
                self.classes.setdefault(terminal.word_class, []).append(self.number(name, "constant"))
        if self.classes:
            rules, self.lemmas = inflected(rules)
            self.wide.update(self.classes.get(NAME, ()))
        self.add_terminals(rules)
        self.add_entries(rules)
        self.computed = [(self.number(name, "numeral"), category) for name, category in computed.items()]
        self.wide.update(terminal for terminal, _ in self.computed)
        matching = {terminal for _, terminal in self.regexes} | self.worded
        self.ignored = matching.intersection(self.numbers[name].get("") for name in rules.ignored)
        self.terminals_of = lru_cache(maxsize=1 << 16)(self._terminals_of)
        self.has_names = bool(self.prefixes or rules.entries or computed or self.classes)

    def number(self, terminal: str, label: str) -> int:
        if label not in self.numbers[terminal]:
            self.numbers[terminal][label] = len(self.labels)
            self.labels.append(label if label not in ("string", "constant") else terminal)
        return self.numbers[terminal][label]

    def add_terminals(self, rules: Rules) -> None:
        for name, terminal in rules.terminals.items():
            if terminal.pattern is not None:
                self.regexes.append((re.compile(terminal.pattern), self.number(name, "")))
            for phrase in terminal.phrases:
                if (
                    not self.add_phrase(phrase, [(self.number(name, ""), None, WHOLE)])
                    and name not in rules.ignored
                ):
                    raise SemparseError(f"the terminal {name} has no word; spaces between words need no rule")

    def add_entries(self, rules: Rules) -> None:
        """An entry fills the terminal named for its category or its head, or else those that none is named for."""
        declared = {name.upper(): name for name, terminal in rules.terminals.items() if terminal.declared}

        def named(entry: Entry) -> str | None:
            if entry.category.startswith("<") or (self.classes and entry.category in rules.terminals):
                return entry.category
            return declared.get(terminal_name(entry.category)) or declared.get(terminal_name(entry.label))

        homes = list(map(named, rules.entries))
        heads, parts = {terminal_name(entry.label) for entry in rules.entries}, defaultdict(list)
        for name in sorted(declared.keys() - heads):
            # CITY_1 is filled with the first argument of each city(...).
            if (part_of := re.fullmatch(r"(.+)_([1-9]\d?)", name)) and part_of[1] in heads:
                parts[part_of[1]].append((int(part_of[2]) - 1, self.number(declared.pop(name), "string")))
        spare = [
            name for name in sorted(set(declared.values()).difference(homes)) if not name.startswith("<")
        ]
        for entry, home in zip(rules.entries, homes, strict=True):
            filled: list[Filler] = [
                (self.number(terminal, entry.label), entry.form, WHOLE)
                for terminal in ([home] if home else spare)
                if terminal in self.numbers
            ]
            filled += [
                (terminal, entry.form, position)
                for position, terminal in parts.get(terminal_name(entry.label), ())
            ]
            self.add_phrase(entry.phrase, filled)

    def add_phrase(self, phrase: str, fillers: list[Filler]) -> bool:
        parts, terminals = words(phrase, self.kept), [terminal for terminal, _, _ in fillers]
        if len(parts) > MAX_TOKENS:
            raise SemparseError(
                f"the phrase {phrase[:40]!r}... has more tokens than the limit of {MAX_TOKENS}"
            )
        if parts and fillers:
            self.phrases.setdefault(" ".join(parts), []).extend(fillers)
            self.worded.update(terminals)
        if len(parts) > 1:
            self.wide.update(terminals)
            self.prefixes.update(accumulate(parts[:-1], "{} {}".format))
        return bool(parts)

    def _terminals_of(self, token: str) -> list[int]:
        """The plain terminals that match one token."""
        word = normal(token)
        found = [terminal for terminal, form, _ in dict.fromkeys(self.phrases.get(word, ())) if form is None]
        return found + [
            terminal for regex, terminal in self.regexes if regex.fullmatch(token) or regex.fullmatch(word)
        ]

    def ignores(self, token: str) -> bool:
        return bool(self.ignored) and not self.ignored.isdisjoint(self.terminals_of(token))

    def tokenize(self, text: str) -> list[str]:
        """The tokens of a text, as typed. Raises an error past the limits on length."""
        if len(text) > MAX_CHARACTERS:
            raise SemparseError(f"the utterance is longer than the limit of {MAX_CHARACTERS:,} characters")
        if not text.isprintable() and re.search("[\0\ud800-\udfff]", text):
            raise SemparseError("the utterance is not UTF-8 text, or holds a NUL; convert it, as with iconv")
        tokens: list[str] = self.pattern.findall(text)
        if len(tokens) > MAX_TOKENS:
            raise SemparseError(f"the utterance has {len(tokens):,} tokens, and the limit is {MAX_TOKENS}")
        return [token for token in tokens if not self.ignores(token)] if self.ignored else tokens

    def scan(self, texts: Sequence[str], tokens: Sequence[list[str]]) -> Batch:
        meant = [list(map(self.speller.correct, each)) for each in tokens] if self.speller else tokens
        flat = list(chain.from_iterable(meant))
        places = {token: place for place, token in enumerate(dict.fromkeys(flat))}
        ids = np.fromiter(map(places.__getitem__, flat), np.int32, len(flat))
        offsets = np.array([0, *accumulate(map(len, tokens))], np.int32)
        matches = [self.terminals_of(token) for token in places]
        table = np.full((len(places), max(map(len, matches), default=0)), -1, np.int32)
        for place, terminals in enumerate(matches):
            table[place, : len(terminals)] = terminals
        starts, columns = np.nonzero(table[ids] >= 0)
        hits = np.column_stack([starts, starts + 1, table[ids[starts], columns], np.full_like(starts, -1)])
        sentences, more = [], []
        for text, its_tokens, its_meant, offset in zip(texts, tokens, meant, offsets.tolist(), strict=False):
            names: Sequence[Name] = ()
            if self.has_names:
                names, phrases = self.find_names(its_meant)
                more += [(offset + start, offset + end, terminal, -1) for start, end, terminal in phrases]
                more += [
                    (offset + name.start, offset + name.end, name.terminal, n) for n, name in enumerate(names)
                ]
            sentences.append(Sentence(self, text, self.lemmatized(its_tokens), names))
        if more:
            hits = np.concatenate([hits, more])
            hits = hits[hits[:, 0].argsort(kind="stable")]
        hit_offsets = hits[:, 0].searchsorted(offsets).astype(np.int32)
        hits[:, :2] -= np.repeat(offsets[:-1], hit_offsets[1:] - hit_offsets[:-1])[:, None]
        return Batch(
            sentences,
            self.lemmatized(list(places)),
            ids,
            offsets,
            np.ascontiguousarray(hits, np.int32),
            hit_offsets,
        )

    def lemmatized(self, tokens: list[str]) -> list[str]:
        return [self.lemmas.get(normal(token), token) for token in tokens] if self.lemmas else tokens

    def find_names(self, tokens: list[str]) -> tuple[list[Name], list[tuple[int, int, int]]]:
        """The spans with a meaning of their own, and those that a literal of several words covers."""
        spelled = list(map(normal, tokens))
        names, phrases = [], []
        for start, end, phrase in self.find_phrases(spelled, range(len(spelled))):
            for terminal, form, position in dict.fromkeys(self.phrases[phrase]):
                if form is not None:
                    names += [Name(start, end, terminal, term) for term in _entry_terms(form, position)]
                elif end - start > 1:
                    phrases.append((start, end, terminal))
        for terminal, category in self.computed:
            start = 0
            for known, group in groupby(spelled, category.knows):
                run = tuple(group)
                if known:
                    names += [
                        Name(start + a, start + b, terminal, term) for a, b, term in category.values(run)
                    ]
                start += len(run)
        if self.classes:
            names += self.find_open_words(tokens, names)
        return names, phrases

    def find_open_words(self, tokens: list[str], names: list[Name]) -> list[Name]:
        """The dictionary's readings of each word that the grammar, a lexicon or a number does not claim."""
        claimed = {name.start for name in names if name.end == name.start + 1}
        claimed.update(place for place, token in enumerate(tokens) if normal(token) in self.phrases)
        return [
            Name(start, end, terminal, constant)
            for start, end, (word_class, constant) in open_spans(tokens, claimed)
            for terminal in self.classes.get(word_class, ())
        ]

    def find_phrases(self, spelled: list[str], starts: range) -> Iterator[tuple[int, int, str]]:
        for start in starts:
            phrase, end = spelled[start], start + 1
            while True:
                if phrase in self.phrases:
                    yield start, end, phrase
                if end == len(spelled) or phrase not in self.prefixes:
                    break
                phrase, end = f"{phrase} {spelled[end]}", end + 1


@lru_cache(maxsize=1 << 14)
def _entry_terms(form: str, position: int) -> list[Term]:
    """An entry's term, or its string argument at a position if it has one. Forms are read only when they match."""
    term = read_term(form)
    if position == WHOLE:
        return [term]
    return (
        [arg for arg in term.args[position : position + 1] if type(arg) is Text] if type(term) is App else []
    )


@lru_cache(maxsize=1 << 12)
def terminal_name(label: str) -> str:
    """The terminal that a lexicon's category or head stands for."""
    return re.sub(r"[^A-Z0-9]+", "_", normal(label).upper()).strip("_")
