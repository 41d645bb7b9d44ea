"""Which columns refer to which rows: the declared foreign keys, and those that the values and names imply."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from .database import NUMBER, TEXT, Database, Table, listed, quoted

NEARLY_ALL, MOST = 0.9, 0.6
"""The share of a column's values that must be found in another, for a key and for a partial one."""
_KEY_WORDS = {"id", "key", "code", "no", "nr", "ref", "fk", "pk"}


class Reference(NamedTuple):
    table: str
    columns: tuple[str, ...]
    target: str
    keys: tuple[str, ...]
    partial: bool = False
    """Whether many values have no row in the target, so that the column also stands for itself."""


def name_words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def alike(first: str, second: str) -> bool:
    """Whether two words differ at most in a short ending, as a plural does."""
    stem = max(3, min(len(first), len(second)) - 1, len(first + second) // 2 - 2)
    return first[:stem] == second[:stem]


def mentions(name: str, other: str) -> bool:
    """Whether a name has every word of another."""
    wanted = name_words(other)
    return bool(wanted) and all(any(alike(word, own) for own in name_words(name)) for word in wanted)


def is_key_name(column: str) -> bool:
    return not _KEY_WORDS.isdisjoint(name_words(column)[-1:])


def title_of(database: Database, table: Table, taken: set[str]) -> str | None:
    """The column that names a table's rows: text that seldom repeats. Those in `taken` refer elsewhere."""
    ranked = []
    for place, column in enumerate(table.columns):
        profile, said = database.profile(table.name, column), name_words(column)
        called = said[-1:] in (["name"], ["title"]) or (mentions(column, table.name) and len(said) == 1)
        if column not in taken and profile.type == TEXT:
            variety = profile.distinct / profile.filled
            if variety >= (0.3 if called else 0.8):
                ranked.append((is_key_name(column), not called, place, column))
    return min(ranked)[-1] if ranked else None


def references(database: Database) -> list[Reference]:
    """Declared keys; and for each column that has none, the best that can be inferred."""
    found = [each for table in database.tables.values() for each in _declared(database, table)]
    for table in database.tables.values():
        for column in table.columns:
            if not any(each.table == table.name and column in each.columns for each in found):
                found += _inferred(database, table, column, found)
    return [_narrowed(each, found) if each.partial else each for each in found]


def _declared(database: Database, table: Table) -> Iterator[Reference]:
    rows = database.inspect(
        'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(:name) ORDER BY id DESC, seq',
        name=table.name,
    )
    by_name = {name.casefold(): each for name, each in database.tables.items()}
    for _, group in groupby(rows, lambda row: row[0]):
        _, targets, columns, keys = zip(*group, strict=True)
        if target := by_name.get(targets[0].casefold()):
            spelled = {column.casefold(): column for column in target.columns}
            keys = target.primary if None in keys else tuple(spelled.get(key.casefold()) for key in keys)
            if len(keys) == len(columns) and None not in keys:
                yield Reference(table.name, columns, target.name, keys)


def _inferred(database: Database, table: Table, column: str, known: list[Reference]) -> list[Reference]:
    own, ranked = database.profile(table.name, column), []
    for target in database.tables.values():
        named = mentions(column, target.name) and target is not table
        for key in target.columns:
            theirs = database.profile(target.name, key)
            if (target, key) == (table, column) or own.type != theirs.type or own.type not in (TEXT, NUMBER):
                continue
            if any(each.table == target.name and key in each.columns for each in known):
                continue
            first = key == (target.primary or target.columns)[0]
            if own.type == NUMBER:
                # Small integers are found in one another by chance, so the names must agree as well.
                hinted = named or (is_key_name(column) and is_key_name(key) and not own.unique)
                hinted |= name_words(column) == name_words(key) and not own.unique
                if not (first and hinted and theirs.unique):
                    continue
            elif not (theirs.unique or key == title_of(database, target, set())) or (
                own.unique and not named and _is_home(table, column, target, key)
            ):
                continue
            share = _found(database, table.name, column, target.name, key) / own.distinct
            whole = share >= NEARLY_ALL or (named and share >= MOST)
            if whole or (own.type == TEXT and share >= MOST and own.distinct >= 5 and target is not table):
                reference = Reference(
                    table.name, (column,), target.name, (key,), not (whole and theirs.unique)
                )
                rank = named, round(share, 2), first, target is table, -theirs.distinct
                ranked.append((rank, reference))
    best = max(ranked)[1] if ranked else None
    return [best] if best and not any(_repeats(database, best, each) for each in known) else []


def _is_home(table: Table, column: str, other: Table, key: str) -> bool:
    """Of two columns that both name each row once, whether the first is the one to refer to."""
    return mentions(key, table.name) or table.columns.index(column) < other.columns.index(key)


def _found(database: Database, table: str, column: str, target: str, key: str) -> int:
    cell = quoted(column)
    sql = (
        f"SELECT COUNT(*) FROM (SELECT DISTINCT {cell} FROM {quoted(table)})"
        f" WHERE {cell} IN (SELECT {quoted(key)} FROM {quoted(target)})"
    )
    return int(database.inspect(sql)[0][0])


def _repeats(database: Database, new: Reference, old: Reference) -> bool:
    """Whether two references of a table always lead to the same row, as a name and its code do."""
    if (new.table, new.target) != (old.table, old.target) or new.keys == old.keys:
        return False
    return not database.inspect(
        f"SELECT {listed(new.columns + old.columns)} FROM {quoted(new.table)}"
        f" EXCEPT SELECT {listed(new.keys + old.keys)} FROM {quoted(new.target)} LIMIT 1"
    )


def _narrowed(partial: Reference, known: list[Reference]) -> Reference:
    """Where names repeat and the target refers back, the namesake that refers back is the one meant."""
    for back in known:
        if not back.partial and (back.table, back.target) == (partial.target, partial.table):
            return partial._replace(columns=partial.columns + back.keys, keys=partial.keys + back.columns)
    return partial
