"""The constants of a language's logical forms, with their types.

A constant is named for what it gives, then for what it does: `book.max.price` takes books and gives those with
the highest price, and `price.of.book` gives their prices. The learner shares weights between constants whose names
share a word, so what it learns of one superlative carries over to all the others.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from . import queries
from .database import DATE
from .language import Filter, Kind, Language, Measure, Relation, spelled
from .queries import SIGNS, Things

ANSWER, NAME, NUMERAL, ANY_KIND = "#answer", "#name", "#number", "#any"
"""Types other than kinds. An ANSWER is nothing's argument."""
_EXTREMES = {"max": "MAX", "min": "MIN"}


class Operator(NamedTuple):
    gives: str
    takes: tuple[tuple[str, ...], ...]
    """For each argument, the types that it may have."""
    function: Callable[..., Any]
    shows: Kind | Measure | None = None
    """If every value that it gives is a cell of a table: the kind or the measure of those cells."""
    size: int = 1
    """How much its words must speak for it: more if it joins several ideas, and less if it often has no word."""
    sums_up: bool = False
    """Whether it is pointless for one thing, as a total is."""


def operators_of(language: Language) -> dict[str, Operator]:
    found = {"count": Operator(ANSWER, ((ANY_KIND,),), queries.count)}
    groups = [
        *map(_of_kind, language.kinds),
        *map(_of_relation, language.relations),
        *(_of_measure(each, each.kind in language.wholes) for each in language.measures),
        *map(_of_filter, language.filters),
        *map(_of_whole, language.wholes),
    ]
    for group in groups:
        for name, operator in group:
            found[f"{name}.{len(found)}" if name in found else name] = operator
    return found


Named = Iterator[tuple[str, Operator]]


def _giving(
    kind: Kind, does: str, function: Callable[..., Things], *takes: Any, size: int = 1
) -> tuple[str, Operator]:
    types = tuple(each if type(each) is tuple else (getattr(each, "name", each),) for each in takes)
    return f"{kind.name}.{does}", Operator(kind.name, types, function, kind, size)


def _of_kind(kind: Kind) -> Named:
    yield _giving(kind, "all", partial(queries.everything, kind))
    yield _giving(kind, "named", partial(queries.named, kind), NAME)
    yield _giving(kind, "not", queries.others, kind)
    yield _giving(kind, "and", queries.both, kind, kind, size=-1)
    yield _giving(kind, "or", queries.either, kind, kind)


def _of_relation(relation: Relation) -> Named:
    source, target = relation.source, relation.target
    yield _giving(target, relation.name, partial(queries.follow, relation), source)
    if not relation.many:
        return
    counted = ".".join([target.name, *relation.name.split(".")[2:]])
    if source == target and relation.name.startswith("with"):
        counted += ".reverse"
    for word, function in (("max.most", "MAX"), ("min.fewest", "MIN")):
        most = partial(queries.most, function, relation)
        yield _giving(source, f"{word}.{counted}", most, source, size=2)
        yield _giving(source, f"{word}.{counted}.among", most, source, target, size=4)
    for word, sign in SIGNS.items() if source.identity else ():
        test = partial(queries.compared, source, queries.tally(relation), sign)
        yield _giving(source, f"{word}.count.{counted}", test, NUMERAL, size=3)


def _of_measure(measure: Measure, is_single: bool) -> Named:
    kind, name, amount = measure.kind, measure.name, queries.amount(measure)
    own, takes = f"#{kind.name}.{name}", ((kind.name,),)
    yield f"{name}.of.{kind.name}", Operator(own, takes, partial(queries.values, amount), measure)
    if is_single:
        return
    for word, function in _EXTREMES.items():
        yield _giving(kind, f"{word}.{name}", partial(queries.extreme, function, amount), kind)
        value = partial(queries.aggregate, function, amount)
        yield f"{name}.{word}.{kind.name}", Operator(ANSWER, takes, value, measure, 3, True)
    if measure.formula not in (DATE, "year") and kind.identity:
        yield (
            f"{name}.sum.{kind.name}",
            Operator(ANSWER, takes, partial(queries.aggregate, "SUM", amount), None, 2, True),
        )
        yield (
            f"{name}.average.{kind.name}",
            Operator(own, takes, partial(queries.aggregate, "AVG", amount), None, 2, True),
        )
    for word, sign in SIGNS.items():
        bounds = (NUMERAL,) * (measure.formula != DATE) + (kind.name, own) * (sign in "<>")
        if bounds:
            yield _giving(
                kind, f"{word}.{name}", partial(queries.compared, kind, amount, sign), bounds, size=2
            )


def _of_filter(test: Filter) -> Named:
    kind, word = test.measure.kind, {">": "over", "<": "under", "=": "is"}[test.sign]
    passing = queries.compared(kind, queries.amount(test.measure), test.sign, test.value)
    value = spelled(test.value) if isinstance(test.value, str) else test.value
    yield _giving(kind, f"{test.measure.name}.{word}.{value}", lambda x: x.having(*passing.where), kind)


def _of_whole(kind: Kind) -> Named:
    whole = queries.everything(kind)
    yield f"also.{kind.name}", Operator(ANSWER, ((ANY_KIND,),), lambda x: queries.together(x, whole))
