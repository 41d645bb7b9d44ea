"""Features in plain words."""

import re

from ...grammar.grammar import Grammar
from ...grammar.logic.printing import show
from ...grammar.logic.terms import Term
from ...grammar.syntax.binary import Fact
from ...grammar.syntax.compiler import FIRST, LAST
from ...grammar.syntax.rules import TYPED, Production, Rules
from ...grammar.syntax.splitting import COPY, FILLER, NAME, WORD
from ...grammar.syntax.tokens import MAX_TOKENS
from ..features import EDGE, UNKNOWN, Template
from ..linear import Linear

_ROLES = {
    WORD: "{words} stands for {label}",
    FILLER: "{words} is skipped in {label}",
    COPY: "{words} is copied for {label}",
    NAME: "{words} is read as {label}",
    FIRST: "{label} starts at {words}",
    LAST: "{label} ends at {words}",
}
_VALUES = {
    "word": '"{}"',
    "pair": '"{}"',
    "prefix": '"{}-"',
    "suffix": '"-{}"',
    "shape": "the shape {}",
    "name": "a name {}",
}


def role_text(role: str, label: str, words: str) -> str:
    """What some words do. In a column that labels share, `label` is `~piece` or empty."""
    return _ROLES[role].format(words=words, label=_label(label) or "anything")


def evidence_text(linear: Linear, template: Template, value: int) -> str:
    """What a token feature looks at, such as `"the" before it`."""
    attribute, nearest, farthest, _ = template
    if attribute == "bias":
        return "any word"
    if value == EDGE:
        side = "start" if farthest < 0 else "end" if nearest > 0 else ""
        if not side:
            return "any word" if farthest >= MAX_TOKENS else "near the start or end"
        return f"{'at' if abs(nearest) == abs(farthest) == 1 else 'near'} the {side}"
    if value == UNKNOWN:
        seen = f"an unknown {attribute}"
    else:
        seen = _VALUES[attribute].format(linear.vocabulary.values[attribute][value - UNKNOWN - 1].strip())
    if nearest < 0 < farthest:
        return f"{seen} {'in the sentence' if farthest >= MAX_TOKENS else 'nearby'}"
    if nearest == 0 or (attribute, nearest) == ("pair", -1):
        return seen
    close = nearest == farthest
    return (
        f"{seen} {('before it' if close else 'earlier') if nearest < 0 else 'after it' if close else 'later'}"
    )


def fact_text(grammar: Grammar, fact: Fact, feature: str = "") -> str:
    """What a fact about a rule says. With one of its features, that may be more general."""
    kind, *parts = fact
    if kind == "top":
        return f"the sentence as a whole is {parts[0]}"
    if kind == "priority":
        return "the priority that the grammar gives"
    if kind == "rule":
        rule = "the rule " + rule_text(grammar.rules, grammar.reader.productions[int(parts[0])])
        return f"{rule}, for {parts[1]}" if parts[1] and feature.endswith(f", {parts[1]}]") else rule
    if kind == "after":
        owner, later, earlier = parts
        return f"{later} follows {earlier}" + f" in {owner}" * feature.startswith(f"sibling[{owner}: ")
    parent, place, child = parts
    if shared := re.fullmatch(r"child\[(~.*) > (.*)\]|child\[(.*) > (~.*)\]", feature):
        parent, place, child = shared[1] or shared[3], "any", shared[2] or shared[4]
    argument = f"argument {place}" if place.isdigit() else "an argument"
    return f"{_label(child)} is {argument} of {_label(parent)}"


def rule_text(rules: Rules, production: Production) -> str:
    """A production as a grammar file would have it, where `$n` counts every item."""
    holes = [
        f"text(${place})" if item.startswith(f"({TYPED}") else f"${place}"
        for place, item in enumerate(production.items, 1)
        if not rules.silent(item)
    ]
    meaning = re.sub(
        r"""'(?:[^'\\]|\\.)*'|`[^`]*`|\$(\d+)""",
        lambda found: holes[int(found[1]) - 1] if found[1] else found[0],
        show(production.meaning),
    )
    return f"{production.category}: {' '.join(map(item_text, production.items))} => {meaning}"


def item_text(item: str) -> str:
    """An item without the marks of the categories that the loader made up."""
    return re.sub(r"^\((?:~|@\w+ )?(.*)\)$|^<=?(.*)>$", r"\1\2", item)


def brief(term: Term, most: int = 60) -> str:
    text = show(term)
    return text if len(text) <= most else text[: most - 3] + "..."


def _label(label: str) -> str:
    return f'a label with "{label[1:]}" in it' if label.startswith("~") else item_text(label)
