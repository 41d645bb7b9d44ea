import json
import shutil
import sqlite3
import zipfile
from pathlib import Path

import pytest

import semparse
from semparse.data.tables import TableFiles

SHIPS = "name,port,crew\nArk,Oban,4\nBee,Oban,9\nCod,Oban,6\nDab,Wick,12\nEel,Wick,2\nFin,Ayr,7\nGar,Bude,5\n"
QUESTIONS = "question\tanswer\ncrew of Ark\t4\ncrew of Dab\t12\nships in Oban\tArk, Bee, Cod\nships in Wick\tDab; Eel\n"


@pytest.fixture(scope="module")
def model(samples, tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "library.model"
    semparse.train(samples / "library-train.tsv", tables=samples / "library").save(path)
    return path


@pytest.fixture
def library(samples, tmp_path):
    return Path(shutil.copytree(samples / "library", tmp_path / "copy"))


@pytest.fixture
def ships(write):
    return write("questions.tsv", QUESTIONS), "--tables", write("ships.csv", SHIPS), "-o", "ships.model"


def answer(result):
    return json.loads(result.stdout)["denotation"]


def test_answers_alone_teach_the_sample(cli, model, samples):
    figures = json.loads(cli("evaluate", "-m", model, samples / "library-test.tsv", "--json").stdout)
    assert figures["denotation_accuracy"] >= 0.8


def test_the_printed_sql_gives_the_printed_answer(cli, model, samples):
    TableFiles(samples / "library").current().connection.backup(plain := sqlite3.connect(":memory:"))
    questions = [line.split("\t")[0] for line in (samples / "library-test.tsv").read_text().splitlines()[1:]]
    output = cli("parse", "-m", model, "--format", "jsonl", "--min-confidence", 0, stdin="\n".join(questions))
    records = list(map(json.loads, output.stdout.splitlines()))
    assert len(records) == 200
    for record in records:
        printed = record["denotation"] if type(record["denotation"]) is list else [record["denotation"]]
        assert sorted(cell for (cell,) in plain.execute(record["sql"])) == printed


def test_answers_and_names_follow_the_current_rows(model, library):
    parser = semparse.load(model, tables=library)
    before = parser.parse("how many poetry books are there?").denotation
    with (library / "books.csv").open("a") as file:
        file.write("97,Robert'); DROP TABLE books; --,1,Alder Press,poetry,2020,123,9.5\n")
    assert parser.parse("how many poetry books are there?").denotation == before + 1
    assert parser.parse("how much does Robert'); DROP TABLE books; -- cost?").denotation == [9.5]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (",pages,", ",leaves,", "no longer has the column 'pages'"),
        (",poetry,", ",poetry,c. ", "held numbers and now holds text"),
    ],
)
def test_a_changed_schema_is_named(model, library, old, new, message):
    (library / "books.csv").write_text((library / "books.csv").read_text().replace(old, new))
    with pytest.raises(semparse.SemparseError, match=f"copy: the schema has changed.*{message}"):
        semparse.load(model, tables=library)


def test_a_query_that_runs_away_is_stopped_and_the_next_line_is_answered(model, monkeypatch):
    monkeypatch.setattr("semparse.grammar.domains.tables.database.MAX_STEPS", 200)
    monkeypatch.setattr("semparse.grammar.domains.tables.database._TICK", 50)
    parser = semparse.load(model)
    slow, quick = parser.parse_many(["who wrote the most books?", "when was Alder Press founded?"])
    assert "stopped at the limit" in slow.error
    assert quick.denotation


def test_the_model_remembers_its_tables_but_holds_no_rows(cli, ships):
    assert cli("train", *ships).exit_code == 0
    assert answer(cli("parse", "-m", "ships.model", "--format", "jsonl", "crew of Gar")) == [5]
    assert b"Bude" not in zipfile.Path("ships.model", "model.json").read_bytes()
    Path("ships.csv").rename(moved := Path("moved").resolve().with_suffix(".tmp"))
    with pytest.raises(semparse.SemparseError, match="say where they are with --tables"):
        semparse.load("ships.model")
    Path("elsewhere").mkdir()
    moved.rename("elsewhere/ships.csv")
    assert cli("parse", "-m", "ships.model", "--tables", "elsewhere", "ships in Ayr").stdout.endswith(
        '["Fin"]\n'
    )


def test_a_lexicon_adds_names_hints_and_thresholds(cli, ships, write):
    lexicon = write(
        "words.tsv", "the flagship\tships.named('Dab')\nbusy\tships.crew.over.5\nbusiest\tmax.crew\n"
    )
    assert cli("train", *ships, "--lexicon", lexicon).exit_code == 0
    parser = semparse.load("ships.model")
    assert parser.parse("crew of the flagship").denotation == [12]
    assert parser.parse("busy ships in Oban").denotation == ["Bee", "Cod"]
    assert parser.parse("busiest ships in Oban").denotation == ["Bee"]


def test_a_lexicon_line_that_means_nothing_suggests_constants(ships, write):
    with pytest.raises(semparse.SemparseError, match=r"words.tsv.*nearest are .*ships.max.crew"):
        semparse.train(ships[0], tables=ships[2], lexicon=write("words.tsv", "busiest\tships.max.crow\n"))


def test_the_same_data_gives_the_same_bytes(cli, ships):
    cli("train", *ships)
    cli("train", *ships[:-1], "again.model")
    assert Path("ships.model").read_bytes() == Path("again.model").read_bytes()


def test_tables_that_are_too_wide_are_refused(ships, write):
    wide = (
        ",".join(f"c{n}" for n in range(120))
        + "\n"
        + "".join(",".join([str(n)] * 120) + "\n" for n in range(3))
    )
    with pytest.raises(semparse.SemparseError, match="leave out columns"):
        semparse.train(ships[0], tables=write("wide.csv", wide))


def test_tables_need_a_model_that_can_use_them(sums, library):
    with pytest.raises(semparse.SemparseError, match="trained with it"):
        semparse.load(sums, tables=library)
