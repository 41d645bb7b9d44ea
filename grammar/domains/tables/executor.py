"""Run logical forms over tables: a whole form as one query, or one step at a time for the trainer's search."""

import json
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Protocol

from ...errors import SemparseError
from ...executor import Executor, StepExecutor
from ...logic.printing import show
from ...logic.terms import App, Term, Text
from . import queries
from .answers import Answer, read_answer
from .database import DATE, Database, Runaway, literal, quoted
from .language import Kind, Language, Measure
from .names import Names
from .operators import ANY_KIND, NAME, NUMERAL, Operator, operators_of
from .queries import Statement, Things, Values

LISTED_ROWS = 1000
"""The search holds a set as its rows up to this size, and a larger one as its query."""
SEARCH_STEPS, WHOLE_TABLE_STEPS = 1_000_000, 20_000_000
"""What the search may spend on one step, and on one of the few whose argument is a whole table."""
MAX_CACHED = 1_000_000


class Source(Protocol):
    def current(self) -> Database:
        """The tables as they are now: the same object until they change."""


class Result(NamedTuple):
    cells: list[Any]
    single: bool


class Found:
    """A value in the search. Equal values are one object, so the forms that have them share all further work."""

    __slots__ = ("answer", "query", "rows", "type")

    def __init__(self, type: str, query: Things | Values, answer: Answer | None, rows: str = "") -> None:
        self.type, self.query, self.answer = type, query, answer
        self.rows = rows
        """A small set's row numbers, in JSON."""


class QueryExecutor(Executor, ABC):
    """Runs whatever `build` turns a form into. A subclass says how."""

    source: Source | None = None

    def connect(self, source: Source, language: Language) -> None:
        self.source, self.language = source, language
        self.open(source.current())

    def open(self, database: Database) -> None:
        self.language.check(database)
        self.database, self.names = database, Names(database, self.language.kinds)

    def refresh(self) -> None:
        if self.source is None:
            raise SemparseError("this executor answers from tables; say where they are with --tables")
        if (database := self.source.current()) is not self.database:
            self.open(database)

    @abstractmethod
    def build(self, term: Term, statement: Statement) -> Things | Values:
        """A form's query. Pass each set through `statement.shortened` before building on it."""

    def query(self, term: Term) -> Values:
        statement = Statement(self.database.tables)
        return statement.finished(self.build(term, statement))

    def execute(self, term: Term, known: dict[Term, Any] | None = None) -> Result:
        query = self.query(term)
        cells = [cell for (cell,) in self.database.run(query.sql) if cell is not None]
        return Result(cells, query.single)

    def read(self, cell: str) -> Answer:
        return read_answer(cell, lambda text: bool(self.names.called(text)))

    def same(self, value: Any, expected: Any) -> bool:
        if not isinstance(expected, Answer):
            expected = Answer.of(expected if isinstance(expected, list) else [expected])
        answer = value.answer if type(value) is Found else Answer.of(value.cells)
        return answer is not None and answer.matches(expected)

    def plain(self, value: Any) -> Any:
        if not isinstance(value, Result):
            return super().plain(value)
        if value.single and value.cells:
            return super().plain(value.cells[0])
        # The general route gives the same, at ten times the cost for a long answer.
        cells, types = frozenset(value.cells), set(map(type, value.cells))
        is_plain = types <= {str} or (types <= {int, float} and cells.isdisjoint([math.inf, -math.inf]))
        return sorted(cells) if is_plain else super().plain(cells)

    def extras(self, term: Term | None) -> dict[str, object]:
        return {"sql": None if term is None else self.query(term).sql}

    def key(self, expected: Any = None) -> Callable[[Term], Hashable | None]:
        return lambda term: term  # Running every part of every reading would cost far more than it saves.


class TableExecutor(QueryExecutor, StepExecutor):
    """Runs the constants of `operators_of`."""

    @cached_property
    def operators(self) -> dict[str, Operator]:
        """Made on first use: until then, the language may still grow."""
        return operators_of(self.language)

    def open(self, database: Database) -> None:
        super().open(database)
        self.kinds = {kind.name for kind in self.language.kinds}
        self.steps: dict[tuple[str, tuple[Any, ...]], Found | None] = {}
        self.values: dict[Hashable, Found] = {}
        self.holds = lru_cache(maxsize=1 << 16)(self._holds)

    def build(self, term: Term, statement: Statement) -> Things | Values:
        if not isinstance(query := self.typed(term, statement)[1], Things | Values):
            raise TypeError(f"{show(term)} is no query")
        return query

    def typed(self, term: Term, statement: Statement) -> tuple[str, Any]:
        """A form's type and its query."""
        if isinstance(term, Text | int | float):
            return (NAME, term.value) if isinstance(term, Text) else (NUMERAL, term)
        head, args = term if type(term) is App else (term, ())
        if not isinstance(head, str) or head not in self.operators:
            raise LookupError(f"the tables have no constant {show(head)}")
        operator, parts = self.operators[head], [self.typed(arg, statement) for arg in args]
        if len(parts) != len(operator.takes) or not all(map(self.fits, parts, operator.takes)):
            raise TypeError(f"{head} takes {', '.join(' or '.join(t) for t in operator.takes) or 'nothing'}")
        ready = [statement.shortened(part) if isinstance(part, Things) else part for _, part in parts]
        return operator.gives, operator.function(*ready)

    def fits(self, part: tuple[str, Any], types: Sequence[str]) -> bool:
        wider = ANY_KIND if part[0] in self.kinds else NAME if part[0] == NUMERAL else None
        return part[0] in types or wider in types

    def step(self, head: str, args: tuple[Any, ...]) -> Found | None:
        key = head, args
        if key not in self.steps:
            if len(self.steps) > MAX_CACHED:
                self.steps.clear()
                self.values.clear()
            try:
                self.steps[key] = self.find(head, args)
            except Runaway:
                self.steps[key] = None
        return self.steps[key]

    def find(self, head: str, args: tuple[Any, ...]) -> Found | None:
        """Run one constant. A small set goes in as a parameter, so that SQLite prepares each query once."""
        operator, parts, parameters, whole = self.operators[head], [], {}, True
        for place, arg in enumerate(args):
            if type(arg) is Found:
                is_all = isinstance(arg.query, Things) and arg.query == queries.everything(arg.query.kind)
                if (is_all and place) or (operator.sums_up and arg.rows and "," not in arg.rows):
                    return None  # A simpler form says the same.
                whole &= is_all
                parameters[f"rows{place}"] = arg.rows
                arg = self.as_rows(arg, f":rows{place}")
            parts.append(arg)
        query = operator.function(*parts)
        steps = WHOLE_TABLE_STEPS if whole else SEARCH_STEPS
        listing = isinstance(query, Things) and len(self.identity(query)) == 1
        sql = (
            query.select(f"{quoted(query.kind.title)}, {quoted(self.identity(query)[0])}")
            if listing
            else query.sql
        )
        rows = self.database.run(f"{sql} LIMIT {LISTED_ROWS + 1}", parameters, steps)
        if listing and len(rows) <= LISTED_ROWS and not any(type(row[1]) is bytes for row in rows):
            numbers = json.dumps(sorted((row[1] for row in rows), key=str))
            key: Hashable = operator.gives, numbers, query.loose
        else:
            numbers, exact = "", [self.as_rows(arg) if type(arg) is Found else arg for arg in args]
            key = query = operator.function(*exact)
            if listing:
                rows = self.database.run(f"{query.sql} LIMIT {LISTED_ROWS + 1}", steps=steps)
            elif isinstance(query, Values) and len(rows) <= LISTED_ROWS:
                key = operator.gives, frozenset(rows)
        if key not in self.values:
            answer = Answer.of(row[0] for row in rows) if len(rows) <= LISTED_ROWS else None
            self.values[key] = Found(operator.gives, query, answer, numbers)
        return self.values[key]

    def identity(self, things: Things) -> tuple[str, ...]:
        return self.database.tables[things.kind.table].identity

    def as_rows(self, found: Found, parameter: str = "") -> Things | Values:
        if not (found.rows and isinstance(things := found.query, Things)):
            return found.query
        rows = f"SELECT value FROM json_each({parameter or literal(found.rows)})"
        return Things(things.kind, (f"{quoted(self.identity(things)[0])} IN ({rows})",), things.loose)

    def is_trivial(self, value: Any) -> bool:
        answer = value.answer if type(value) is Found else value
        return isinstance(answer, Answer) and not answer.texts and answer.numbers in ((), (0,))

    def may_give(self, head: str, expected: Answer) -> bool:
        if shows := self.operators[head].shows:
            return not expected.size or self.holds(shows, expected)
        return head.startswith("also.") or (not expected.texts and expected.size <= 1)

    def _holds(self, cells: Kind | Measure, expected: Answer) -> bool:
        """Whether one value of an answer could be among a kind's names, or a measure's amounts."""
        one = min(expected.texts or expected.numbers)
        if isinstance(cells, Kind):
            return any(kind == cells for kind, _ in self.names.called(str(one))) or not expected.texts
        if isinstance(one, str) or cells.formula == DATE:
            return isinstance(one, str) and cells.formula == DATE
        slack = 0.05001 + abs(one) * 1e-6
        near = f"{queries.amount(cells)} BETWEEN {literal(one - slack)} AND {literal(one + slack)}"
        return bool(self.database.inspect(queries.everything(cells.kind).select("1", near) + " LIMIT 1"))
