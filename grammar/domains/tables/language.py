"""What can be asked about a database: kinds of thing, the relations between them, and their measures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, NamedTuple

from ...errors import SemparseError
from ...shapes import from_json
from .database import DATE, EMPTY, NUMBER, TEXT, Database, Table, listed, quoted
from .keys import Reference, alike, is_key_name, name_words, references, title_of

FEW_VALUES = 3
"""A column with no more values than this may hold codes (Y and N, 0 and 1) that questions never spell."""


class Kind(NamedTuple):
    """A type of the language: the rows of a table, or the distinct values of one text column."""

    name: str
    table: str
    title: str
    """The column that an answer shows."""
    identity: tuple[str, ...] = ()
    """The columns that tell rows apart. A kind made of values has none."""


class Hop(NamedTuple):
    """From some rows to those of `table` whose `keys` equal their `columns`."""

    columns: tuple[str, ...]
    table: str
    keys: tuple[str, ...]


class Relation(NamedTuple):
    name: str
    source: Kind
    target: Kind
    hops: tuple[Hop, ...]
    many: bool = False
    """Whether one source may have several targets, which are then worth counting."""

    def reverse(self, name: str = "", many: bool = False) -> "Relation":
        tables = [self.source.table, *(hop.table for hop in self.hops)]
        hops = [Hop(hop.keys, table, hop.columns) for hop, table in zip(self.hops, tables, strict=False)]
        return Relation(name, self.target, self.source, tuple(reversed(hops)), many)


class Measure(NamedTuple):
    """A number or a date that each thing of a kind has, in its own row or in one that `hops` lead to."""

    name: str
    kind: Kind
    columns: tuple[str, ...]
    hops: tuple[Hop, ...] = ()
    formula: str = NUMBER
    """NUMBER or DATE for one column as it is, or else a key of `queries.FORMULAS`."""


class Filter(NamedTuple):
    """A test that a word may stand for: a threshold, or one value of a flag."""

    measure: Measure
    sign: str
    value: str | int | float


@dataclass
class Language:
    kinds: list[Kind] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)
    measures: list[Measure] = field(default_factory=list)
    filters: list[Filter] = field(default_factory=list)
    wholes: list[Kind] = field(default_factory=list)
    """Tables of one row, which describe what all the others are part of."""
    columns: dict[str, dict[str, str]] = field(default_factory=dict)
    """The type of each column of each table, when the language was made."""

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Language":
        return from_json(cls, stored)

    def check(self, database: Database) -> None:
        """New tables and columns do no harm. Raise an error for those that are gone or have changed type."""
        for name, columns in self.columns.items():
            if name not in database.tables:
                raise _changed(f"the table {name!r} is gone")
            for column, was in columns.items():
                if column not in database.tables[name].columns:
                    raise _changed(f"the table {name!r} no longer has the column {column!r}")
                if was in (NUMBER, DATE) and (now := database.type_of(name, column)) in {TEXT, NUMBER} - {
                    was
                }:
                    raise _changed(f"the column {column!r} of {name!r} held {was}s and now holds {now}")


def _changed(how: str) -> SemparseError:
    return SemparseError(f"the schema has changed since training: {how}; restore it, or train again")


def spelled(name: str) -> str:
    """A table's or a column's name as part of a constant."""
    return "_".join(name_words(name)) or "column"


def derive_language(database: Database) -> Language:
    return _Deriver(database).language


class _Deriver:
    """A table is a kind, unless it only joins other tables or adds columns to one."""

    def __init__(self, database: Database) -> None:
        self.database, self.language, self.references = database, Language(), references(database)
        self.kinds: dict[str, Kind] = {}
        tables = list(database.tables.values())
        for table in tables:
            self.language.columns[table.name] = {c: database.type_of(table.name, c) for c in table.columns}
            if title := self.title(table):
                self.kinds[table.name] = self.add_kind([table.name], table, title, table.identity)
        for table in tables:
            links = [each for each in self.outgoing(table) if each.target in self.kinds]
            if kind := self.kinds.get(table.name):
                self.add_columns(table, kind, ())
                for link in links:
                    self.add_reference(kind, link)
                if database.size(table.name) == 1:
                    self.language.wholes.append(kind)
            elif len(links) == 1:
                hop = Hop(links[0].keys, table.name, links[0].columns)
                self.add_columns(table, self.kinds[links[0].target], (hop,))
            if not kind or database.type_of(table.name, kind.title) != TEXT or is_key_name(kind.title):
                for first, second in combinations(links, 2):
                    self.add_link(table, first, second)

    def outgoing(self, table: Table) -> list[Reference]:
        return [each for each in self.references if each.table == table.name]

    def taken(self, table: Table) -> set[str]:
        return {column for each in self.outgoing(table) if not each.partial for column in each.columns}

    def title(self, table: Table) -> str | None:
        """None if the table is no kind."""
        taken, first = self.taken(table), (table.primary or table.columns)[0]
        free = [column for column in table.columns if column not in taken]
        title = title_of(self.database, table, taken)
        links = [each for each in self.outgoing(table) if not each.partial]
        if links and not any(each.target == table.name for each in self.references):
            extends = len(links) == 1 and first in taken and self.is_unique(table.name, (first,))
            extras = [column for column in free if not is_key_name(column)]
            if extends or not extras or (len(links) == 1 and len(table.columns) == 2 and not title):
                return None
        return title or (first if first in free or not free else table.identity[0])

    def is_unique(self, table: str, columns: Sequence[str]) -> bool:
        return len(columns) == 1 and self.database.profile(table, columns[0]).unique

    def add_kind(self, names: list[str], table: Table, title: str, identity: tuple[str, ...] = ()) -> Kind:
        used = {kind.name for kind in self.language.kinds}
        choices = [*map(spelled, names), f"{spelled(names[-1])}_{len(used)}"]
        kind = Kind(next(name for name in choices if name not in used), table.name, title, identity)
        self.language.kinds.append(kind)
        return kind

    def add_pair(self, forward: Relation, role: str, reverse_many: bool) -> None:
        """A relation and its reverse. The role keeps those words of a name that the kinds do not say."""
        source, target = forward.source.name, forward.target.name
        said = name_words(f"{source} {target}")
        own = [word for word in name_words(role) if not any(alike(word, each) for each in said)]
        role = "".join(f".{word}" for word in dict.fromkeys(own) if not is_key_name(word))
        self.language.relations += [
            forward._replace(name=f"of.{source}{role}"),
            forward.reverse(f"with.{target}{role}", reverse_many),
        ]

    def add_reference(self, kind: Kind, link: Reference) -> None:
        forward = Relation("", kind, self.kinds[link.target], (Hop(link.columns, link.target, link.keys),))
        many = not (link.partial or self.is_unique(link.table, link.columns))
        self.add_pair(forward, link.columns[0], many)

    def add_link(self, table: Table, first: Reference, second: Reference) -> None:
        hops = Hop(first.keys, table.name, first.columns), Hop(second.columns, second.target, second.keys)
        many, back = (not self.is_unique(table.name, each.columns) for each in (first, second))
        forward = Relation("", self.kinds[first.target], self.kinds[second.target], hops, many)
        self.add_pair(forward, f"{table.name} {first.columns[0]} {second.columns[0]}", back)
        pairs = [listed(a.columns + b.columns) for a, b in ((first, second), (second, first))]
        if (first.target, first.keys) == (second.target, second.keys) and not self.database.inspect(
            " EXCEPT ".join(f"SELECT {pair} FROM {quoted(table.name)}" for pair in pairs) + " LIMIT 1"
        ):
            self.language.relations.pop()  # The relation is its own reverse.

    def add_columns(self, table: Table, owner: Kind, hops: tuple[Hop, ...]) -> None:
        """A table's plain columns, as measures and kinds of value that belong to the owner."""
        language, taken = self.language, self.taken(table)
        single = not hops or self.is_unique(table.name, hops[0].keys)
        measures, values = [], []
        for place, column in enumerate(table.columns):
            profile = self.database.profile(table.name, column)
            if column in taken or (not hops and column == owner.title and profile.type == TEXT):
                continue
            measure = Measure(spelled(column), owner, (column,), hops, profile.type)
            is_key = is_key_name(column) or table.primary == (column,)
            is_serial = is_key and place == 0 and profile.type == NUMBER
            if profile.type in (NUMBER, DATE) and single and not is_key:
                measures.append(measure)
            elif profile.type != EMPTY and (hops or not (is_serial or column == owner.title)):
                values.append(kind := self.add_kind([column, f"{table.name} {column}"], table, column))
                self.add_pair(Relation("", owner, kind, hops, not single), "", not profile.unique)
            if single and profile.type != DATE and 0 < profile.distinct <= FEW_VALUES < profile.filled // 2:
                found = sorted(set(self.database.values(table.name, column)) - {""}, key=str)
                language.filters += [
                    Filter(measure, "=", value) for value in found if type(value) is not bytes
                ]
        for measure in measures:
            language.measures.append(measure)
            if measure.formula == DATE:
                language.measures.append(measure._replace(name=f"{measure.name}_year", formula="year"))
            # Columns that share a word (`home_team`, `home_score`) describe one thing.
            language.measures += [
                measure._replace(kind=kind, hops=())
                for kind in values
                if name_words(kind.title)[:-1] == name_words(measure.name)[:-1] != []
            ]
