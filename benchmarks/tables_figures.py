"""The figures in docs/tables.md.

    python benchmarks/tables_figures.py GEOQUERY [accuracy] [lexicon] [funql] [million]

GEOQUERY is a folder with `tables/`, `answers/`, `standard/` and `entities.tsv`. With no other argument, all four run.
"""

import csv
import json
import sqlite3
import statistics
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from commands import evaluate, heading, row, run, semparse, utterances

from semparse import load
from semparse.data.tables import TableFiles

HERE = Path(__file__).with_name("tables")
ROWS = 1_000_000


def learn(name, train, test, tables, scratch, *options):
    model, lines = scratch / "tables.model", scratch / "questions.txt"
    trained = semparse("train", train, "--tables", tables, "-o", model, *options)
    lines.write_text("\n".join(questions := utterances(test)))
    parse = "parse", "-m", model, "--format", "jsonl"
    once = semparse(*parse, stdin=lines)
    lines.write_text("\n".join(questions * 10))
    rate = 10 * len(questions) / semparse(*parse, stdin=lines).cpu_seconds
    records = [record for record in map(json.loads, once.output.splitlines()) if record["sql"]]
    TableFiles(tables).current().connection.backup(plain := sqlite3.connect(":memory:"))
    agreeing = sum(
        {cell for (cell,) in plain.execute(record["sql"])} - {None}
        == set(record["denotation"] if type(record["denotation"]) is list else [record["denotation"]])
        for record in records
    )
    figures = f"{trained.cpu_seconds:.0f} s", f"{trained.megabytes:.0f} MB", f"{rate:.0f}"
    row(
        name, f"{evaluate(model, test)['denotation_accuracy']:.1%}", *figures, f"{agreeing} of {len(records)}"
    )


def learning_heading():
    heading("Data", "Right answers", "Training", "Memory", "Questions a second", "SQL agrees")


def accuracy(geoquery, scratch):
    run(sys.executable, HERE / "make_data.py", scratch)
    learning_heading()
    learn(
        "GeoQuery",
        geoquery / "answers/train.tsv",
        geoquery / "answers/test.tsv",
        geoquery / "tables",
        scratch,
    )
    for name, tables in (("library", "library"), ("company", "company.db")):
        test = scratch / f"{name}-test.tsv"
        learn(name, scratch / f"{name}-train.tsv", test, scratch / tables, scratch)
        test.write_text("".join(line for line in test.open().readlines() if "known wording" not in line))
        row(f"{name}, new wordings", f"{evaluate(scratch / 'tables.model', test)['denotation_accuracy']:.1%}")


def lexicon(geoquery, scratch):
    learning_heading()
    files = geoquery / "answers/train.tsv", geoquery / "answers/test.tsv", geoquery / "tables"
    learn("GeoQuery, with a lexicon", *files, scratch, "--lexicon", HERE / "geoquery-lexicon.tsv")


def funql(geoquery, scratch):
    print(run(sys.executable, HERE / "gold_forms.py", geoquery).output)
    model = scratch / "forms.model"
    semparse("train", geoquery / "standard/train.tsv", "--lexicon", geoquery / "entities.tsv", "-o", model)
    options = "--executor", HERE / "funql.py", "--tables", geoquery / "tables", "--json"
    print(semparse("evaluate", "-m", model, geoquery / "answers/test.tsv", *options).output)


def grow(tables, rows):
    """Fill the library up to so many books, with an author for every twenty."""
    random, authors = Random(0), rows // 20
    with (tables / "books.csv").open() as file:
        books = list(csv.reader(file))[1:]
    with (tables / "authors.csv").open("a") as file:
        csv.writer(file).writerows(
            (n, f"Writer {n}", f"Nation {n % 200}", 1900 + n % 90) for n in range(25, authors)
        )
    with (tables / "books.csv").open("a") as file:
        for n in range(len(books) + 1, rows + 1):
            _, _, _, publisher, genre, *_ = random.choice(books)
            sizes = random.randint(1985, 2024), random.randint(90, 760), random.randint(500, 4500) / 100
            csv.writer(file).writerow(
                (n, f"Volume {n}", random.randrange(1, authors), publisher, genre, *sizes)
            )


def million(_, scratch):
    """The library, trained as it is and then asked with a million books in it."""
    run(sys.executable, HERE / "make_data.py", scratch)
    tables, model = scratch / "library", scratch / "library.model"
    semparse("train", scratch / "library-train.tsv", "--tables", tables, "-o", model)
    grow(tables, ROWS)
    started = time.process_time()
    parser = load(model)
    loading, times = time.process_time() - started, []
    questions = utterances(scratch / "library-test.tsv")
    list(parser.parse_many(["when was Alder Press founded?"] * 50))  # The kernels load on first heavy use.
    for question in questions:
        started = time.process_time()
        parser.parse(question).as_dict()
        times.append(1000 * (time.process_time() - started))
    heading("Rows", "Loading", "Median question", "Under 100 ms", "Slowest")
    share = sum(each < 100 for each in times) / len(times)
    row(
        f"{ROWS:,}",
        f"{loading:.0f} s",
        f"{statistics.median(times):.0f} ms",
        f"{share:.0%}",
        f"{max(times):.0f} ms",
    )


if __name__ == "__main__":
    for part in (accuracy, lexicon, funql, million):
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            with tempfile.TemporaryDirectory() as folder:
                part(Path(sys.argv[1]), Path(folder))
