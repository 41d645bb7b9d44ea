"""A user's tables: a folder of CSV files, one CSV file, or a SQLite file."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from ...grammar.domains.tables.database import Database, quoted
from ...grammar.errors import SemparseError
from ..files import StrPath
from .csvfiles import SUFFIXES, read_table

WORTH_INDEXING = 20_000
"""Rows. A SQLite file with a larger table is copied into memory, where indexes can be added."""
MAX_COPIED_BYTES = 2**30


class TableFiles:
    """Opens the tables, and opens them again when their files change. Nothing is ever written to those."""

    def __init__(self, path: StrPath) -> None:
        self.name, self.path = os.fspath(path), Path(path).absolute()
        self.stamps: list[tuple[Path, int, int]] = []
        self.database: Database | None = None

    def current(self) -> Database:
        try:
            is_text = self.path.is_dir() or self.path.suffix.lower() in SUFFIXES
            files = self.sheets() if self.path.is_dir() else [self.path]
            journal = Path(f"{self.path}-wal")
            watched = files + [journal] * (journal.exists() and journal.stat().st_size > 0)
            stamps = [(file, (status := file.stat()).st_mtime_ns, status.st_size) for file in watched]
            if self.database is None or stamps != self.stamps:
                self.database, self.stamps = _load(files) if is_text else _open(self.path), stamps
        except OSError as error:
            raise SemparseError(
                f"the tables cannot be read: {error.strerror}; say where they are with --tables", self.name
            ) from None
        except sqlite3.Error as error:
            raise SemparseError(
                f"the tables cannot be read: {error}; give a SQLite file or a folder of CSV files", self.name
            ) from None
        if not self.database.tables:
            raise SemparseError(
                "there are no tables here; give a SQLite file or a folder of CSV files", self.name
            )
        return self.database

    def sheets(self) -> list[Path]:
        """A folder's CSV files or, if it has none, its TSV files: those beside CSV files are often questions."""
        files = sorted(file for file in self.path.iterdir() if not file.name.startswith((".", "~")))
        groups = ([file for file in files if file.suffix.lower() == suffix] for suffix in SUFFIXES)
        return next(filter(None, groups), [])


def _connect(uri: str) -> sqlite3.Connection:
    return sqlite3.connect(uri, uri=True, cached_statements=2048, check_same_thread=False)


def _load(files: list[Path]) -> Database:
    connection = _connect(":memory:")
    for file in files:
        columns, rows = read_table(file)
        table = quoted(file.stem)
        declared = ", ".join(f"{quoted(name)} {type}" for name, type in columns.items())
        connection.execute(f"CREATE TABLE {table} ({declared})")
        connection.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", rows)
    return _indexed(Database(connection))


def _open(file: Path) -> Database:
    database = Database(_connect(f"{file.as_uri()}?mode=ro"))
    database.connection.execute("SELECT COUNT(*) FROM sqlite_master")  # Fails unless this is a database.
    if file.stat().st_size > MAX_COPIED_BYTES or all(
        database.size(t) < WORTH_INDEXING for t in database.tables
    ):
        return database
    copy = _connect(":memory:")
    with closing(database.connection):
        database.connection.backup(copy)
    return _indexed(Database(copy))


def _indexed(database: Database) -> Database:
    """Index every column of our own copy: any of them may be asked about."""
    columns = [(table.name, column) for table in database.tables.values() for column in table.columns]
    statements = [
        f"CREATE INDEX IF NOT EXISTS {quoted(f'semparse index {n}')} ON {quoted(table)} ({quoted(column)})"
        for n, (table, column) in enumerate(columns)
    ]
    database.connection.commit()
    for statement in ["PRAGMA query_only = OFF", *statements, "ANALYZE", "PRAGMA query_only = ON"]:
        database.inspect(statement)
    return database
