"""A read-only SQLite connection, and what it holds."""

import sqlite3
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from ...errors import SemparseError

NUMBER, DATE, TEXT, EMPTY = "number", "date", "text", "empty"
MAX_STEPS = 200_000_000
"""SQLite instructions that one query may run: a few seconds, and the same on every machine."""
_TICK = 10_000
_SAMPLE = 10_000
_ISO_DATE = "[0-9][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]*"


class Runaway(SemparseError):
    """A query that was stopped."""


class Table(NamedTuple):
    name: str
    columns: tuple[str, ...]
    primary: tuple[str, ...]
    """The declared primary key, if any."""
    identity: tuple[str, ...]
    """Columns that tell the rows apart."""


class Profile(NamedTuple):
    """What a column holds."""

    type: str
    filled: int
    distinct: int

    @property
    def unique(self) -> bool:
        return 0 < self.filled == self.distinct


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def listed(names: Iterable[str]) -> str:
    return ", ".join(map(quoted, names))


def literal(value: object) -> str:
    """A value as SQL. Whatever a text holds, it stays one string."""
    if isinstance(value, str):
        return " || char(0) || ".join("'" + part.replace("'", "''") + "'" for part in value.split("\0"))
    if isinstance(value, int | float) and abs(value) < 1e308:
        return repr(value)
    raise TypeError("a name or a number is needed here")


class Database:
    def __init__(self, connection: sqlite3.Connection) -> None:
        connection.executescript("PRAGMA query_only = ON; PRAGMA trusted_schema = OFF")
        connection.set_progress_handler(self._is_spent, _TICK)
        self.connection, self.steps_left = connection, 0.0
        self.profiles: dict[tuple[str, str], Profile] = {}

    def _is_spent(self) -> bool:
        self.steps_left -= _TICK
        return self.steps_left < 0

    def run(self, sql: str, parameters: Mapping[str, object] = {}, steps: float | None = None) -> list[Any]:
        """The rows of a query that takes no more than `steps` instructions."""
        self.steps_left = MAX_STEPS if steps is None else steps
        try:
            return self.connection.execute(sql, parameters).fetchall()
        except sqlite3.Error as error:
            if self.connection.text_factory is str and "UTF-8" in str(error):
                # Decoding leniently costs a Python call for each cell, so it starts with the first bad one.
                self.connection.text_factory = lambda raw: raw.decode(errors="replace")
                return self.run(sql, parameters, steps)
            if self.steps_left < 0:
                raise Runaway(
                    f"the query was stopped at the limit of {MAX_STEPS:,} steps; ask a narrower question"
                ) from None
            if getattr(error, "sqlite_errorname", "") == "SQLITE_INTERRUPT":
                raise KeyboardInterrupt from None  # SQLite swallows what a signal raises in its handler.
            raise Runaway(f"SQLite cannot run the query: {error}") from None

    def inspect(self, sql: str, **parameters: object) -> list[Any]:
        """The rows of one of our own queries, which reads each table a few times at most."""
        return self.run(sql, parameters, float("inf"))

    @cached_property
    def tables(self) -> dict[str, Table]:
        """The ordinary tables: no views, and no virtual tables."""
        found = {}
        for name, sql in self.inspect(
            "SELECT name, sql FROM sqlite_master WHERE type = 'table' AND rootpage > 0"
            r" AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name"
        ):
            described = self.inspect("SELECT name, pk FROM pragma_table_xinfo(:name)", name=name)
            columns = tuple(column for column, _ in described)
            primary = tuple(column for column, place in sorted(described, key=lambda d: d[1]) if place)
            free = [alias for alias in ("rowid", "_rowid_", "oid") if alias not in map(str.lower, columns)]
            has_rowid = free and "ROWID" not in sql.upper().rpartition(")")[2]
            found[name] = Table(name, columns, primary, (free[0],) if has_rowid else primary or columns)
        return found

    def size(self, table: str) -> int:
        return int(self.inspect(f"SELECT COUNT(*) FROM {quoted(table)}")[0][0])

    def values(self, table: str, column: str) -> list[Any]:
        """A column's distinct values."""
        cell = quoted(column)
        sql = f"SELECT DISTINCT {cell} FROM {quoted(table)} WHERE {cell} IS NOT NULL"
        return [value for (value,) in self.inspect(sql)]

    def type_of(self, table: str, column: str) -> str:
        """Judged by a column's first values, since SQLite does not enforce the declared type."""
        cell = quoted(column)
        sample = self.inspect(
            f"SELECT DISTINCT CASE WHEN {cell} GLOB '{_ISO_DATE}' THEN 'date' ELSE typeof({cell}) END"
            f" FROM (SELECT {cell} FROM {quoted(table)} WHERE {cell} <> '' LIMIT {_SAMPLE})"
        )
        types = {each for (each,) in sample}
        if not types or "blob" in types:
            return EMPTY
        return NUMBER if types <= {"integer", "real"} else DATE if types == {"date"} else TEXT

    def profile(self, table: str, column: str) -> Profile:
        if (table, column) not in self.profiles:
            cell = quoted(column)
            [counts] = self.inspect(
                f"SELECT COUNT(*), COUNT(DISTINCT {cell}) FROM {quoted(table)} WHERE {cell} <> ''"
            )
            self.profiles[table, column] = Profile(self.type_of(table, column), *counts)
        return self.profiles[table, column]
