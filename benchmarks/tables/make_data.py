"""Write two invented databases, each with 200 training and 200 test questions.

    python benchmarks/tables/make_data.py FOLDER

`library` is CSV files with no declared keys; it is the bundled sample. `company.db` is SQLite with declared keys and
terse names. Answers come from the SQL in library.txt and company.txt, so they owe nothing to semparse. No test
question is in the training file, and half use a wording that no training question has.
"""

import csv
import json
import sqlite3
import sys
from itertools import product
from pathlib import Path
from random import Random
from string import Formatter

QUESTIONS = 200
FIRST = [
    "Ada",
    "Bram",
    "Cleo",
    "Dario",
    "Edith",
    "Farid",
    "Greta",
    "Hugo",
    "Ines",
    "Jonas",
    "Keiko",
    "Lars",
    "Mina",
    "Nuno",
    "Orla",
    "Pavel",
]
LAST = [
    "Abara",
    "Brandt",
    "Castell",
    "Dunmore",
    "Eklund",
    "Ferro",
    "Galloway",
    "Haddad",
    "Ivers",
    "Juhl",
    "Kowal",
    "O'Lenn",
    "Moreau",
]
ADJECTIVES = [
    "Amber",
    "Broken",
    "Distant",
    "Frozen",
    "Hollow",
    "Iron",
    "Paper",
    "Quiet",
    "Scarlet",
    "Silent",
    "Velvet",
    "Wandering",
]
NOUNS = [
    "Anchor",
    "Compass",
    "Garden",
    "Harbour",
    "Lantern",
    "Mirror",
    "Orchard",
    "Staircase",
    "Tide",
    "Window",
]


def people(random, count):
    return random.sample([f"{first} {last}" for first, last in product(FIRST, LAST)], count)


def library(database, random):
    database.executescript("""
        CREATE TABLE authors (id, name, nationality, born);
        CREATE TABLE publishers (name, founded);
        CREATE TABLE books (id, title, author_id, publisher, genre, year, pages, price);
        CREATE TABLE members (id, name, joined);
        CREATE TABLE loans (member_id, book_id);
    """)
    names = people(random, 54)
    nationalities = ["Irish", "Danish", "Chilean", "Kenyan", "Korean", "Polish"]
    genres = ["mystery", "poetry", "fantasy", "history", "travel", "science fiction", "cookery"]
    publishers = ["Alder Press", "Birch & Sons", "Cedar House", "Larch Editions", "Rowan Print"]
    titles = random.sample([f"The {a} {b}" for a, b in product(ADJECTIVES, NOUNS)], 96)
    rows = {
        "authors": [
            (n, name, nationalities[n % 6], random.randint(1920, 1965))
            for n, name in enumerate(names[:24], 1)
        ],
        "publishers": [(name, random.randint(1850, 1980)) for name in publishers],
        "books": [
            (
                *(n, title, random.randint(1, 24), random.choice(publishers), random.choice(genres)),
                *(random.randint(1985, 2024), random.randint(90, 760), random.randint(500, 4500) / 100),
            )
            for n, title in enumerate(titles, 1)
        ],
        "members": [(n, name, day(random)) for n, name in enumerate(names[24:], 1)],
        "loans": sorted({(random.randint(1, 30), random.randint(1, 96)) for _ in range(170)}),
    }
    slots = {"book": titles, "author": names[:24], "member": names[24:], "publisher": publishers}
    slots |= {"genre": genres, "nationality": nationalities, "pages": range(300, 701, 50)}
    return rows, slots | {"price": range(7, 21), "year": range(1990, 2021)}


def company(database, random):
    database.executescript("""
        CREATE TABLE site (site_id INTEGER PRIMARY KEY, town TEXT, desks INTEGER);
        CREATE TABLE dept (dept_id INTEGER PRIMARY KEY, dept_name TEXT, budget INTEGER, based_at REFERENCES site);
        CREATE TABLE emp (
            emp_id INTEGER PRIMARY KEY, full_name TEXT, job TEXT, salary INTEGER, age INTEGER, hired_on TEXT,
            remote INTEGER, works_in INTEGER REFERENCES dept, boss INTEGER REFERENCES emp
        );
        CREATE TABLE project (project_id INTEGER PRIMARY KEY, codename TEXT, cost INTEGER, status TEXT);
        CREATE TABLE staffing (
            emp_id REFERENCES emp, project_id REFERENCES project, PRIMARY KEY (emp_id, project_id)
        ) WITHOUT ROWID;
    """)
    names, towns = people(random, 120), ["Leeds", "Porto", "Ghent", "Tartu"]
    departments = [
        "Sales",
        "Legal",
        "Research",
        "Support",
        "Finance",
        "Marketing",
        "Logistics",
        "Human Resources",
    ]
    jobs = ["engineer", "analyst", "designer", "accountant", "recruiter", "technician"]
    projects = [f"{a}{b.lower()}" for a, b in random.sample(list(product(ADJECTIVES, NOUNS)), 20)]
    statuses = ["active", "paused", "finished", "cancelled"]
    rows = {
        "site": [(n, town, random.randint(20, 90)) for n, town in enumerate(towns, 1)],
        "dept": [
            (n, name, random.randint(200, 990) * 1000, n % 4 + 1) for n, name in enumerate(departments, 1)
        ],
        "emp": [
            (
                *(
                    n,
                    name,
                    random.choice(jobs),
                    random.randint(300, 1400) * 100,
                    random.randint(21, 66),
                    day(random),
                ),
                *(
                    int(random.random() < 0.3),
                    random.randint(1, 8),
                    random.randint(1, min(n - 1, 14)) if n > 1 else None,
                ),
            )
            for n, name in enumerate(names, 1)
        ],
        "project": [
            (n, name, random.randint(10, 500) * 500, statuses[n % 4]) for n, name in enumerate(projects, 1)
        ],
        "staffing": sorted({(random.randint(1, 120), random.randint(1, 20)) for _ in range(190)}),
    }
    slots = {"person": names, "manager": names[:14], "department": departments, "job": jobs, "town": towns}
    slots |= {"project": projects, "status": statuses, "salary": range(90_000, 135_001, 5000)}
    return rows, slots | {"age": range(25, 51), "year": range(2012, 2025)}


def day(random):
    return f"{random.randint(2012, 2024)}-{random.randint(1, 12):02}-{random.randint(1, 28):02}"


def patterns(name):
    """(query, wordings for both files, wordings for the test file) for each kind of question."""
    found = []
    for line in Path(__file__).with_name(f"{name}.txt").read_text().splitlines():
        if line.startswith(" "):
            found[-1][2 if line.startswith("  *") else 1].append(line[4:])
        elif line and not line.startswith("#"):
            found.append((line, [], []))
    return found


def questions(database, name, slots, random, asked, is_test):
    kinds, rows = patterns(name), []
    while len(rows) < QUESTIONS:
        sql, seen, unseen = random.choice(kinds)
        is_new = is_test and len(rows) % 2
        wording = random.choice(unseen if is_new else seen)
        fields = [field for _, field, _, _ in Formatter().parse(wording) if field]
        values = {field: random.choice(slots[field.rstrip("2")]) for field in fields}
        text = wording.format(**values)
        answer = sorted({cell for (cell,) in database.execute(sql, values) if cell is not None})
        if text not in asked and answer and len(set(values.values())) == len(values):
            asked.add(text)
            cell = (
                json.dumps(answer)
                if answer[1:]
                else round(answer[0], 2)
                if type(answer[0]) is float
                else answer[0]
            )
            rows.append((text, cell, "new wording" if is_new else "known wording"))
    return rows


def main(folder):
    (folder / "library").mkdir(parents=True, exist_ok=True)
    (folder / "company.db").unlink(missing_ok=True)
    for build, path in ((library, ":memory:"), (company, folder / "company.db")):
        name, random, database = build.__name__, Random(1), sqlite3.connect(path)
        tables, slots = build(database, random)
        for table, rows in tables.items():
            database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)
            if build is library:
                with (folder / name / f"{table}.csv").open("w", newline="") as file:
                    header = [column[0] for column in database.execute(f"SELECT * FROM {table}").description]
                    csv.writer(file, lineterminator="\n").writerows([header, *rows])
        database.commit()
        asked = set()
        for part, width in (("train", 2), ("test", 3)):
            rows = [("utterance", "denotation", "category")]
            rows += questions(database, name, slots, random, asked, part == "test")
            text = "".join("\t".join(map(str, row[:width])) + "\n" for row in rows)
            (folder / f"{name}-{part}.tsv").write_text(text)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
