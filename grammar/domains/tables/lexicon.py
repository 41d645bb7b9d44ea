"""A user's lexicon for tables: other names for cells, hints about what words mean, and thresholds."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches

from ...errors import SemparseError
from ...logic.printing import show
from ...logic.reading import NUMERAL, read_term
from ...logic.terms import App, Text, number
from ...syntax.rules import Entry
from .language import Filter, Language
from .operators import Operator
from .rules import terminal_of

_THRESHOLD = re.compile(rf"(\w+)\.(\w+)\.(over|under)\.({NUMERAL.pattern})")


def stated_thresholds(language: Language, entries: Sequence[Entry]) -> list[Filter]:
    """The filters, such as `book.pages.over.500`, that a lexicon names and the language lacks."""
    matches = [match for entry in entries if (match := _THRESHOLD.fullmatch(entry.form))]
    found = [
        Filter(measure, ">" if match[3] == "over" else "<", number(match[4]))
        for match in matches
        for measure in language.measures
        if (measure.kind.name, measure.name) == match.group(1, 2)
    ]
    return [each for each in dict.fromkeys(found) if each not in language.filters]


def grammar_entries(entry: Entry, language: Language, operators: Mapping[str, Operator]) -> Iterator[Entry]:
    """A line as the grammar needs it: a name for a kind's terminal, or a hint for each constant that it matches."""
    term = read_term(entry.form)
    if type(term) is App and len(term.args) == 1 and isinstance(term.args[0], Text | int | float):
        for kind in language.kinds:
            if term.head == f"{kind.name}.named":
                yield Entry(entry.phrase, show(term.args[0]), "string", terminal_of(kind))
                return
    parts = set(term.split(".")) if type(term) is str else {""}
    labels = [entry.form] if entry.form in operators else [x for x in operators if parts <= set(x.split("."))]
    if not labels:
        near = get_close_matches(entry.form.partition("(")[0], list(operators), 3, 0.3)
        raise SemparseError(
            f"{entry.phrase!r} means {entry.form}, which matches no constant of these tables; the nearest are "
            + ", ".join(near or list(operators)[:3])
        )
    yield from (Entry(entry.phrase, show(label), label, "<hint>") for label in labels)
