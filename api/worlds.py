"""Give a parser the world in which its sentences are true or false."""

from .data.files import StrPath
from .data.worlds import read_facts
from .grammar.domains.english.world import World
from .learn.parser import Parser


def attach_world(parser: Parser, world: StrPath | None) -> None:
    """Use the facts in a file, or with None those that the model was trained with."""
    if world is not None:
        parser.attachments["world"] = read_facts(world)
    parser.executor = World([list(map(str, fact)) for fact in parser.attachments["world"] if fact])
