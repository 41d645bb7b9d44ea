import sqlite3

import pytest

from semparse.grammar.domains.tables.database import Database
from semparse.grammar.domains.tables.executor import Result, TableExecutor
from semparse.grammar.executor import Executor


def test_text_that_is_not_utf8_is_still_read():
    database = Database(sqlite3.connect(":memory:"))
    assert database.run("SELECT 'é' UNION ALL SELECT CAST(x'636166e9' AS TEXT)") == [("é",), ("caf\ufffd",)]


@pytest.mark.parametrize(
    "cells", [[], ["b", "a", "b"], [10, 9.5, 2.0, 10], [1, "1", 0.5], [float("inf"), 1], [b"x", "y"]]
)
def test_a_long_answer_is_listed_as_any_set_is(cells):
    assert repr(TableExecutor().plain(Result(cells, single=False))) == repr(Executor().plain(set(cells)))
