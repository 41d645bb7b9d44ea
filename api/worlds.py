"""Give a parser the world in which its sentences are true or false."""

from collections.abc import Iterator

from .data.files import StrPath
from .data.worlds import read_facts
from .grammar.domains.english.world import World
from .grammar.grammar import Grammar
from .grammar.logic.printing import show
from .grammar.syntax.rules import Entry
from .learn.linear import Linear
from .learn.parser import Parser

ANYTHING = "?"
"""In a lexicon, the meaning of a word that may stand for anything in the world that suits its category."""


def attach_world(parser: Parser, world: StrPath | None) -> None:
    """Use the facts in a file, or with None those that the model was trained with."""
    if world is not None:
        parser.attachments["world"] = read_facts(world)
    parser.executor = model = World([list(map(str, fact)) for fact in parser.attachments["world"] if fact])
    rules = parser.grammar.rules
    if any(entry.form == ANYTHING for entry in rules.entries):
        entries = [guess for entry in rules.entries for guess in _candidates(entry, model)]
        parser.grammar = Grammar(rules._replace(entries=entries))
        parser.linear = Linear.untrained(parser.grammar)


def _candidates(entry: Entry, world: World) -> Iterator[Entry]:
    if entry.form != ANYTHING:
        yield entry
        return
    unary = [name for name, rows in world.relations.items() if all(len(row) == 1 for row in rows)]
    choices = {"name": world.individuals, "noun": unary, "adjective": unary, "verb": list(world.relations)}
    for category in [entry.category.lower()] if entry.category else choices:
        for name in choices.get(category, world.relations):
            yield entry._replace(form=show(name), category=category)
