"""The parts of speed.py for tables and English."""

import csv
import shutil
import sqlite3
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import z3
from cases import SAMPLES, Baseline, Bench, Case, Command, Work, as_dict, drain, parse_all, repeated
from commands import utterances
from english_speed import nltk_parser, sentences
from tables_figures import grow

import semparse
from semparse.data.examples import read_examples
from semparse.learn.abduction import learn_axioms

LIBRARY = SAMPLES / "library"
SYLLOGISM = """(declare-sort e) (declare-fun p (e) Bool) (declare-fun q (e) Bool) (declare-const a e)
(assert (forall ((x e)) (=> (p x) (q x)))) (assert (p a)) (assert {})"""


def plain_sqlite(folder: Path) -> sqlite3.Connection:
    """The tables with an index on each column, as ours have."""
    connection = sqlite3.connect(":memory:")
    for path in folder.glob("*.csv"):
        with path.open() as file:
            names = next(rows := csv.reader(file))
            connection.execute(
                f"CREATE TABLE {path.stem} ({', '.join(f'[{name}] NUMERIC' for name in names)})"
            )
            connection.executemany(f"INSERT INTO {path.stem} VALUES ({', '.join('?' * len(names))})", rows)
        for number, name in enumerate(names):
            connection.execute(f"CREATE INDEX {path.stem}{number} ON {path.stem} ([{name}])")
    return connection


def tables(bench: Bench) -> Iterator[Case]:
    rows = partial(bench.rows, SAMPLES / "library-train.tsv")
    path = bench.saved(model := semparse.train(rows(100), tables=LIBRARY))
    questions = partial(repeated, utterances(SAMPLES / "library-test.tsv"))
    passes = Baseline(
        "ten passes of its parser", lambda n: parse_all(model, utterances(rows(n)) * 10, as_dict), 40
    )
    yield bench.training("train on tables", 20, rows, passes, tables=LIBRARY)

    @cache
    def grown(books: int) -> Path:
        grow(folder := shutil.copytree(LIBRARY, bench.path("")), books)
        return folder

    def their_sql(size: int) -> Work:
        connection = plain_sqlite(grown(10_000))
        queries = [
            record["sql"] for record in map(as_dict, large().parse_many(questions(size))) if record["sql"]
        ]
        return lambda: drain(connection.execute(query).fetchall() for query in queries)

    large = partial(semparse.load, path, tables=grown(10_000))
    yield Case(
        "answer from 10,000 rows",
        200,
        "questions",
        lambda n: Command("parse", "-m", path, "--tables", grown(10_000), stdin=bench.lines(questions(n))),
        lambda n: parse_all(large(), questions(n)),
        Baseline("SQLite running their SQL", their_sql),
    )
    yield Case(
        "open tables, and answer once",
        10_000,
        "rows",
        lambda n: Command("parse", "-m", path, "--tables", grown(n), *questions(1)),
        lambda n: lambda: semparse.load(path, tables=grown(n)).parse(*questions(1)),
        Baseline("`csv` into SQLite, with indexes", lambda n: partial(plain_sqlite, grown(n))),
    )


def english(bench: Bench) -> Iterator[Case]:
    parser, pairs = semparse.load_grammar("english"), partial(bench.rows, bench.data / "sick/train.tsv")
    semparse.entailer(parser).entail(["every cat sleeps"], "a cat sleeps")  # Imports z3 and the word lists.
    yield Case(
        "parse -g english",
        500,
        "lines",
        lambda n: Command("parse", "-g", "english", stdin=bench.lines(sentences(n))),
        lambda n: parse_all(parser, sentences(n)),
        Baseline("NLTK, on a fragment", lambda n: partial(nltk_parser(), sentences(n)), 100),
    )

    def proofs(size: int) -> Work:
        def check(goal: str) -> object:
            (solver := z3.SimpleSolver()).from_string(SYLLOGISM.format(goal))
            return solver.check()

        return lambda: drain(map(check, ["(q a)", "(not (q a))"] * size))

    def lines(size: int) -> Path:
        return bench.lines(f"{row.utterance}\t{row.utterance2}" for row in read_examples(pairs(size)).rows)

    proving = Baseline(
        "entail", lambda n: partial(semparse.entailer(parser).measure, read_examples(pairs(n)))
    )
    yield Case(
        "entail (SICK)",
        40,
        "pairs",
        lambda n: Command("entail", stdin=lines(n)),
        proving.work,
        Baseline("z3 on a syllogism, both ways", proofs),
    )
    yield Case(
        "axioms (SICK)",
        20,
        "pairs",
        lambda n: Command("axioms", pairs(n), "-o", bench.path(".tsv")),
        lambda n: partial(learn_axioms, semparse.entailer(parser), read_examples(pairs(n)), lambda _: None),
        proving,
    )
