"""Sets and values as SQL. This is the only place where a logical form's meaning is written down.

A set is a condition on one table, and a join is a subquery, so each function returns a query that a person could
have written. Names are always quoted and values are always literals.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .database import DATE, NUMBER, TEXT, Runaway, Table, listed, literal, quoted
from .language import Hop, Kind, Measure, Relation

FORMULAS = {
    **dict.fromkeys([NUMBER, DATE, TEXT], "{}"),
    "year": "CAST(substr({}, 1, 4) AS INTEGER)",
    "per": "1.0 * {} / {}",
    "times": "{} * {}",
    "minus": "({} - {})",
    "plus": "({} + {})",
}
SIGNS = {"above": ">", "below": "<", "at_least": ">=", "at_most": "<=", "equal": "="}
MOST_SUBQUERIES, MAX_PARTS = 4, 8
"""A superlative repeats its argument, so the work of preparing a query can double with each part."""


class Things(NamedTuple):
    """The things of a kind whose rows meet every condition."""

    kind: Kind
    where: tuple[str, ...] = ()
    loose: bool = False
    """For a kind made of values: whether the conditions pick only some of the rows that hold each value."""
    name: str | None = None
    """A literal, if the only condition is that the title equals it."""

    def select(self, what: str, *more: str) -> str:
        return _select(what, quoted(self.kind.table), (*self.where, *more))

    def having(self, *conditions: str) -> "Things":
        return Things(self.kind, tuple(dict.fromkeys(self.where + conditions)), self.loose)

    @property
    def sql(self) -> str:
        return self.select(f"DISTINCT {quoted(self.kind.title)}")


class Values(NamedTuple):
    """Numbers, dates or names that are an answer, or the bound of a comparison."""

    sql: str
    single: bool = False
    """Whether this is one number by nature, as a count is."""


class Statement:
    """Builds one query, and moves its long parts into a WITH clause: SQLite parses only shallow nesting."""

    def __init__(self, tables: Mapping[str, Table]) -> None:
        self.tables, self.parts = tables, dict[str, str]()

    def shortened(self, things: Things) -> Things:
        if sum(condition.count("(SELECT") for condition in things.where) <= MOST_SUBQUERIES:
            return things
        name, identity = quoted(f"part #{len(self.parts) + 1}"), self.tables[things.kind.table].identity
        self.parts[name] = things.select(listed(identity))
        return Things(things.kind, (_among(identity, f"SELECT * FROM {name}"),), things.loose)

    def finished(self, query: Things | Values) -> Values:
        used: list[str] = []
        for name, part in reversed(self.parts.items()):
            if any(name in text for text in [query.sql, *used]):
                used.insert(0, f"{name} AS ({part})")
        if len(used) > MAX_PARTS:
            raise Runaway(f"the query has more than the limit of {MAX_PARTS} parts; ask a simpler question")
        sql = f"WITH {', '.join(used)} {query.sql}" if used else query.sql
        return Values(sql, isinstance(query, Values) and query.single)


def _select(what: str, source: str, where: Sequence[str]) -> str:
    return f"SELECT {what} FROM {source}{' WHERE ' if where else ''}{' AND '.join(where)}"


def _among(columns: Sequence[str], query: str, sign: str = "IN") -> str:
    return f"{listed(columns) if len(columns) == 1 else f'({listed(columns)})'} {sign} ({query})"


def everything(kind: Kind) -> Things:
    return Things(kind, () if kind.identity else (f"{quoted(kind.title)} <> ''",))


def named(kind: Kind, name: object) -> Things:
    return Things(kind, (f"{quoted(kind.title)} = {literal(name)}",), name=literal(name))


def closed(things: Things) -> Things:
    """The same set, as a condition that every row with one of its values meets."""
    title = things.kind.title
    return Things(things.kind, (_among([title], things.select(quoted(title))),)) if things.loose else things


def _walk(
    table: str, where: tuple[str, ...], hops: Sequence[Hop], outer: str = ""
) -> tuple[str, tuple[str, ...]]:
    """The source and the conditions of the rows that some hops lead to."""
    for hop in hops:
        where = (_among(hop.keys, _select(listed(hop.columns), _source(table, outer), where)),)
        table = hop.table
    return _source(table, outer), where


def _source(table: str, outer: str) -> str:
    """A table that must not hide the outer query's row."""
    return quoted(table) + (f" AS {quoted(f'other {table}')}" if table == outer else "")


def _belonging(table: str, hops: Sequence[Hop]) -> tuple[str, tuple[str, ...]]:
    """As `_walk`, from the row of `table` that the outer query is looking at."""
    pairs = zip(hops[0].keys, hops[0].columns, strict=True)
    where = tuple(f"{quoted(key)} = {quoted(table)}.{quoted(column)}" for key, column in pairs)
    return _walk(hops[0].table, where, hops[1:], table)


def follow(relation: Relation, things: Things) -> Things:
    table, where, hops = things.kind.table, closed(things).where, relation.hops
    if things.name and hops and hops[0].columns == (things.kind.title,):
        table, where, hops = hops[0].table, (f"{quoted(hops[0].keys[0])} = {things.name}",), hops[1:]
    result = Things(relation.target, _walk(table, where, hops)[1], loose=not relation.target.identity)
    return result.having(*everything(relation.target).where)


def both(first: Things, second: Things) -> Things:
    return first.having(*closed(second).where)


def either(first: Things, second: Things) -> Things:
    if not (first.where and second.where):
        return everything(first.kind)
    condition = f"({' AND '.join(first.where)} OR {' AND '.join(second.where)})"
    return Things(first.kind, (condition,), first.loose or second.loose)


def others(things: Things) -> Things:
    """The rest of the kind, including rows for which an empty cell leaves the condition unknown."""
    return everything(things.kind).having(f"({' AND '.join(closed(things).where) or 'TRUE'}) IS NOT TRUE")


def amount(measure: Measure) -> str:
    """An expression for the measure of a row of the kind's table."""
    formula = FORMULAS[measure.formula].format(*map(quoted, measure.columns))
    return f"({_select(formula, *_belonging(measure.kind.table, measure.hops))})" if measure.hops else formula


def tally(relation: Relation, counted: Things | None = None) -> str:
    """An expression for the number of things, of those counted, that a row is related to."""
    target, hops, table = relation.target, relation.hops, relation.source.table
    if counted is None and len(hops) == 2 and len(hops[1].columns) == 1:  # The linking table suffices.
        return f"({_select(f'COUNT(DISTINCT {listed(hops[1].columns)})', *_belonging(table, hops[:1]))})"
    source, where = _belonging(table, hops)
    if counted is not None:
        keys = target.identity or (target.title,)
        where += (_among(keys, counted.select(listed(keys))),)
    return f"({_select(_counter(target), source, where)})"


def _counter(kind: Kind) -> str:
    return "COUNT(*)" if kind.identity else f"COUNT(DISTINCT {quoted(kind.title)})"


def extreme(function: str, expression: str, things: Things) -> Things:
    """Those with the MAX or MIN of an expression, ties included."""
    return things.having(f"{expression} = ({things.select(f'{function}({expression})')})")


def most(function: str, relation: Relation, things: Things, counted: Things | None = None) -> Things:
    """Those related to the MAX or MIN number of things."""
    if things.kind.identity:
        return extreme(function, tally(relation, counted), things)
    rows, title = closed(things), quoted(things.kind.title)
    if counted is not None:
        rows = rows.having(*follow(relation.reverse(), counted).where)
    groups = rows.select("COUNT(*) AS n") + f" GROUP BY {title}"
    best = rows.select(title) + f" GROUP BY {title} HAVING COUNT(*) = (SELECT {function}(n) FROM ({groups}))"
    return Things(things.kind, (_among([things.kind.title], best),))


def compared(kind: Kind, expression: str, sign: str, bound: object) -> Things:
    """Those whose amount is beyond a number, or beyond every amount of some things or values."""
    if isinstance(bound, Things):
        bound = aggregate("MAX" if ">" in sign else "MIN", expression, bound)
    elif isinstance(bound, Values) and not bound.single:
        bound = Values(f"{bound.sql} ORDER BY 1 {'DESC' if '>' in sign else 'ASC'} LIMIT 1")
    limit = f"({bound.sql})" if isinstance(bound, Values) else literal(bound)
    return Things(kind, (f"{expression} {sign} {limit}",), loose=not kind.identity)


def values(expression: str, things: Things) -> Values:
    return Values(things.select(f"DISTINCT {expression}", f"{expression} IS NOT NULL"))


def aggregate(function: str, expression: str, things: Things) -> Values:
    """The SUM, AVG, MAX or MIN of the amounts. For no things, the sum is 0 and the others are NULL."""
    result = f"{function}({expression})"
    return Values(things.select(f"COALESCE({result}, 0)" if function == "SUM" else result), single=True)


def count(things: Things) -> Values:
    return Values(things.select(_counter(things.kind)), single=True)


def together(first: Things | Values, second: Things | Values) -> Values:
    """The names in two sets, of any kinds."""
    return Values(f"{first.sql} UNION {second.sql}")
