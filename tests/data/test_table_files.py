import sqlite3

import pytest

from semparse import SemparseError
from semparse.data.tables import TableFiles
from semparse.data.tables.csvfiles import read_table

ROWS = [("Café, Ltd", 1200.5, "2021-03-25"), ("Two\nlines", None, None), ("Plain", -3, "2020-01-02")]
CLEAN = 'name,sum,day\n"Café, Ltd",1200.5,2021-03-25\n"Two\nlines",,\nPlain,-3,2020-01-02\n'


@pytest.fixture
def read(tmp_path):
    def rows(content):
        (tmp_path / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        columns, found = read_table(tmp_path / "t.csv")
        return list(columns), list(found)

    return rows


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN + "Total,1197.5,\n",
        CLEAN.replace("2021-03-25", "25-Mar-2021").replace("2020-01-02", '"January 2, 2020"'),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        "Sales report,,\n,,\n" + CLEAN + ",,\n\n",
        'name,sum,day,,\n"Café, Ltd","$1,200.50",3/25/2021,,\n"Two\nlines",N/A,,,\n Plain ,(3),1/2/2020,,\n',
        'sep=;\nname;sum;day\nCafé, Ltd;1.200,5 €;25.03.2021\n"Two\nlines"\nPlain;−3;02.01.2020\n',
        'name\tsum\tday\nCafé, Ltd\t1 200.5\t25/03/2021\n"Two\nlines"\t-\t\nPlain\t-3\t02/01/2020',
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(read, content):
    assert read(content) == (["name", "sum", "day"], ROWS)


def test_codes_stay_text(read):
    assert read("zip,flag\n02134,NA\n10001,EU\n")[1] == [("02134", "NA"), ("10001", "EU")]


def test_a_single_column_is_not_cut(read):
    assert read('name\n"a, b"\nc;d\ne\n') == (["name"], [("a, b",), ("c;d",), ("e",)])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,A\n1,2\n", "two columns are named 'A'"),
        ("a,b\n1,2\nx,y,z\n", "starts with 'x' has more cells"),
        ('a,b\n"x,1\ny,2\n', "stray quote"),
        ("a;b\nx;1.234\n", "'1.234' could be 1.234 or 1234"),
        ("a,b\nx,01/02/2024\n", "could be 2024-02-01 or 2024-01-02"),
    ],
)
def test_a_file_that_cannot_be_read_for_certain_says_why(read, content, message):
    with pytest.raises(SemparseError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("name", "message"), [("missing", "No such file"), ("notes.txt", "not a database"), (".", "no tables")]
)
def test_what_is_not_tables_is_refused(tmp_path, name, message):
    (tmp_path / "notes.txt").write_text("These are only some notes, and nothing more. " * 5)
    with pytest.raises(SemparseError, match=message):
        TableFiles(tmp_path / name).current()
    assert not (tmp_path / "missing").exists()


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_a_large_file_is_indexed_in_a_copy_that_follows_its_changes(tmp_path, monkeypatch, journal):
    monkeypatch.setattr("semparse.data.tables.WORTH_INDEXING", 2)
    path = tmp_path / "what? #1.db"
    writer = sqlite3.connect(path)
    writer.executescript(
        f"PRAGMA journal_mode = {journal}; CREATE TABLE t (a); INSERT INTO t VALUES (1), (2)"
    )
    files, before = TableFiles(path), path.read_bytes()
    assert "INDEX" in files.current().run("EXPLAIN QUERY PLAN SELECT * FROM t WHERE a = 1")[0][-1]
    assert files.current() is files.current()
    assert path.read_bytes() == before
    writer.executescript("INSERT INTO t VALUES (3)")
    assert files.current().size("t") == 3
