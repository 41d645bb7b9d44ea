"""A rule's meaning run forwards (children's terms to the parent's) and backwards (to restrict the chart)."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ..errors import SemparseError
from .printing import show
from .reduction import apply
from .scope import placings, resolved
from .terms import (
    LIST,
    App,
    Copy,
    Hole,
    Lam,
    Splice,
    Term,
    Text,
    Var,
    depth_of,
    head_of,
    subterms,
    within_limits,
)

SORTED, GROUPED = "@sorted", "@grouped"
"""`@sorted(list, a, b(1))` orders a list by the heads given, then alphabetically, and adds `b(1)` if no item
has the head `b`. `@grouped` is the same, but leaves items that tie in the order that they were said."""
SCOPE = "@scope"
"""`@scope(term, a^, b^^)` moves these lifted operators up to their scope."""
LOWER = "@lower"
"""`@lower(string)` is the string in lower case."""
FUNCTIONS = (SORTED, GROUPED, SCOPE, LOWER)
SHALLOW = 8
"""A meaning with no more levels, that uses each child once, builds no term that is too large to be walked."""

Builder = Callable[[Sequence[Term]], Term]


class Bag(NamedTuple):
    """As a target: a list with these items in any order, except that items of one rank keep theirs."""

    items: tuple[Term, ...]
    ranks: tuple[tuple[int, str], ...]
    tag: str = "bag"


class AnyCase(NamedTuple):
    """As a target: a string that is this one in lower case."""

    value: str
    tag: str = "any case"


Target = Term | Bag | AnyCase | None
"""What a child must mean. None allows anything."""
_Bindings = tuple[Target, ...]


def builder(meaning: Term) -> Builder:
    """A function from the children's terms to the normal form of the meaning."""
    build, holes = _builder(meaning), [part for part in subterms(meaning) if type(part) is Hole]
    if len(set(holes)) < len(holes) or (holes and depth_of(meaning) > SHALLOW):
        return lambda children: within_limits(build(children))
    return build


def check_meaning(meaning: Term) -> None:
    """Raise an error if one of the `@` functions above is given what it cannot use."""
    for call in subterms(meaning):
        if type(call) is App and call.head in FUNCTIONS:
            if not call.args or type(call.args[0]) is Splice:
                raise SemparseError(f"{call.head} needs a first argument that is not optional or spliced")
            if any(
                type(part) in (Hole, Copy, Splice, Var) for arg in call.args[1:] for part in subterms(arg)
            ):
                raise SemparseError(f"only the first argument of {call.head} may hold $n or a variable")


def _builder(meaning: Term) -> Builder:
    if type(meaning) is Hole:
        child = meaning.child
        return lambda children: children[child]
    if not any(type(part) in (Hole, Splice) for part in subterms(meaning)):
        return lambda _: meaning
    if type(meaning) is Lam:
        body = _builder(meaning.body)
        return lambda children: Lam(body(children))
    assert type(meaning) is App
    if meaning.head in FUNCTIONS:
        first = _builder(meaning.args[0])
        return lambda children: _compute(meaning, first(children))
    head = _builder(meaning.head)
    holes = [arg.child for arg in meaning.args if type(arg) is Hole]
    if len(holes) == len(meaning.args):
        return lambda children: apply(head(children), [children[hole] for hole in holes])
    parts = [(True, _builder(a.items)) if type(a) is Splice else (False, _builder(a)) for a in meaning.args]

    def build(children: Sequence[Term]) -> Term:
        args: list[Term] = []
        for spliced, part in parts:
            args += _items(part(children)) if spliced else (part(children),)
        return apply(head(children), args)

    return build


def _items(term: Term) -> tuple[Term, ...]:
    return term.args if type(term) is App and term.head == LIST else (term,)


def _compute(call: App, value: Term) -> Term:
    """The result of one of the `@` functions above, given the value of its first argument."""
    if call.head == SCOPE:
        return resolved(value, call.args[1:])
    if call.head == LOWER:
        return Text(value.value.lower()) if type(value) is Text else value
    return App(LIST, arrange(_items(value), call))


def kind_of(term: Term) -> Term:
    """What an order knows an item by: its head, or for a literal its type."""
    return "string" if type(term) is Text else "numeral" if type(term) in (int, float) else head_of(term)


def _ranks(items: Sequence[Term], order: App) -> tuple[tuple[int, str], ...]:
    places = {head_of(entry): place for place, entry in enumerate(order.args[1:])}
    return tuple(
        (places.get(kind_of(item), len(places)), _sort_key(item) if order.head == SORTED else "")
        for item in items
    )


def _sort_key(item: Term) -> str:
    try:
        return show(item)
    except IndexError:  # The list is under a lambda, and the item holds its variable.
        return repr(item)


def arrange(items: Sequence[Term], order: App) -> tuple[Term, ...]:
    """The items as a call of `@sorted` or `@grouped` gives them."""
    heads = {head_of(item) for item in items}
    items = [*items, *(entry for entry in order.args[1:] if type(entry) is App and entry.head not in heads)]
    return tuple(items[place] for place in sorted(range(len(items)), key=_ranks(items, order).__getitem__))


def children_for(meaning: Term, arity: int, target: Target) -> list[_Bindings]:
    """Every choice of children's targets that gives this target. Complete where no lambda is applied."""
    return list(dict.fromkeys(_match(meaning, target, (None,) * arity)))


def _match(pattern: Term, target: Target, found: _Bindings) -> Iterator[_Bindings]:
    if target is None:
        yield found
    elif type(pattern) is Hole:
        if found[pattern.child] in (None, target):
            yield (*found[: pattern.child], target, *found[pattern.child + 1 :])
    elif type(pattern) is Lam:
        if type(target) is Lam:
            yield from _match(pattern.body, target.body, found)
    elif type(pattern) is not App:
        if pattern == target:
            yield found
    elif pattern.head == LOWER:
        if type(target) is Text:
            yield from _match(pattern.args[0], AnyCase(target.value), found)
    elif type(target) is Bag:
        if pattern.head == LIST:
            yield from _match_bag(pattern.args, target, found)
    elif pattern.head == SCOPE and not isinstance(target, AnyCase | Bag):
        for placing in placings(target, pattern.args[1:]):
            yield from _match(pattern.args[0], placing, found)
    elif type(target) is App:
        if pattern.head in (SORTED, GROUPED):
            yield from _match_arranged(pattern, target.args, found)
        elif type(pattern.head) is Hole:
            # The child may be the bare head, or the head already applied to some of the arguments.
            for taken in range(len(target.args) + 1):
                head = App(target.head, target.args[:taken]) if taken else target.head
                for rest in _match_all(pattern.args, target.args[taken:], found):
                    yield from _match(pattern.head, head, rest)
        elif pattern.head == target.head:
            yield from _match_all(pattern.args, target.args, found)


def _match_all(
    patterns: tuple[Term, ...], targets: tuple[Term, ...], found: _Bindings
) -> Iterator[_Bindings]:
    if not patterns:
        if not targets:
            yield found
        return
    first, rest = patterns[0], patterns[1:]
    choices: list[tuple[Term, Target, int]]
    if type(first) is Splice:
        most = len(targets) - sum(type(pattern) is not Splice for pattern in rest)
        fewest = 0 if any(type(pattern) is Splice for pattern in rest) else max(most, 0)
        choices = [(first.items, App(LIST, targets[:n]), n) for n in range(fewest, most + 1)]
    else:
        choices = [(first, targets[0], 1)] if targets else []
    for pattern, target, used in choices:
        for more in _match(pattern, target, found):
            yield from _match_all(rest, targets[used:], more)


def _match_arranged(order: App, items: tuple[Term, ...], found: _Bindings) -> Iterator[_Bindings]:
    choices = [items]
    for default in order.args[1:]:
        if type(default) is App:
            choices += [tuple(i for i in said if i != default) for said in choices if default in said]
    for said in choices:
        if arrange(said, order) == items:
            yield from _match(order.args[0], Bag(said, _ranks(said, order)), found)


def _match_bag(patterns: tuple[Term, ...], bag: Bag, found: _Bindings) -> Iterator[_Bindings]:
    """Lists grow at the right, so match the last pattern with each item that could have been said last."""
    if not patterns:
        if not bag.items:
            yield found
        return
    last, rest = patterns[-1], patterns[:-1]
    if type(last) is Splice:
        if not rest:
            yield from _match(last.items, bag, found)
        return
    for place, item in enumerate(bag.items):
        if bag.ranks[place] not in bag.ranks[place + 1 :]:
            for more in _match(last, item, found):
                items, ranks = (
                    bag.items[:place] + bag.items[place + 1 :],
                    bag.ranks[:place] + bag.ranks[place + 1 :],
                )
                yield from _match_bag(rest, Bag(items, ranks), more)
