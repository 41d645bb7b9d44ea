import json

import pytest

from semparse.data.tables import TableFiles
from semparse.grammar.domains.tables.answers import Answer, read_answer
from semparse.grammar.domains.tables.keys import references
from semparse.grammar.domains.tables.language import Language, derive_language
from semparse.grammar.domains.tables.names import Names
from semparse.grammar.domains.tables.operators import operators_of


@pytest.fixture
def tables(tmp_path):
    def load(**files):
        for name, text in files.items():
            (tmp_path / f"{name}.csv").write_text(text.replace(" / ", "\n"))
        return TableFiles(tmp_path).current()

    return load


def links(database):
    return {(each.table, *each.columns, each.target, *each.keys) for each in references(database)}


def test_keys_are_inferred_from_names_and_values(samples):
    assert links(TableFiles(samples / "library").current()) == {
        ("books", "author_id", "authors", "id"),
        ("books", "publisher", "publishers", "name"),
        ("loans", "member_id", "members", "id"),
        ("loans", "book_id", "books", "id"),
    }


def test_small_numbers_that_happen_to_be_ids_are_no_keys(tables):
    database = tables(
        shops="id,name / 1,North / 2,South / 3,East", staff="id,name,children / 1,Ann,2 / 2,Bob,1 / 3,Cy,2"
    )
    assert links(database) == set()


def test_a_table_may_refer_to_itself(tables):
    database = tables(staff="id,name,boss_id / 1,Ann, / 2,Bob,1 / 3,Cy,1")
    assert links(database) == {("staff", "boss_id", "staff", "id")}


def test_a_table_of_further_columns_adds_them_to_its_owner(tables):
    database = tables(
        ships="name,crew / Ark,4 / Bee,9 / Cod,2", hulls="ship,draught / Ark,1.5 / Bee,3 / Cod,2"
    )
    language = derive_language(database)
    assert [kind.name for kind in language.kinds] == ["ships"]
    assert "ships.max.draught" in operators_of(language)


def test_a_relation_that_is_its_own_reverse_has_one_constant(tables):
    database = tables(
        ships="name / Ark / Bee / Cod", twins="ship,other / Ark,Bee / Bee,Ark / Bee,Cod / Cod,Bee"
    )
    assert [each.name for each in derive_language(database).relations] == ["of.ships.twins.other"]


def test_a_language_survives_json(samples):
    language = derive_language(TableFiles(samples / "library").current())
    assert Language.from_json(json.loads(json.dumps(vars(language)))) == language


def test_names_match_whatever_their_case_marks_or_plural(tables):
    database = tables(jobs="name / Engineer / St. John's Guide / ENGINEER / Cat")
    names = Names(database, derive_language(database).kinds)
    found = names.mentions(("engineers", "st", "john", "s", "guide", "cats"))
    assert {(start, end, cell) for start, end, (_, cell) in found} == {
        (0, 1, "Engineer"),
        (0, 1, "ENGINEER"),
        (1, 5, "St. John's Guide"),
    }


@pytest.mark.parametrize(
    ("typed", "cells", "right"),
    [
        ("Silent Tide", ["silent  tide"], True),
        ('["b", "a", "a"]', ["a", "b"], True),
        ("a, b; c", ["a, b", "c"], True),
        ("a, b", ["b", "a"], True),
        ("Smith, Jo", ["Smith, Jo"], True),
        ("1,200", [1200.0], True),
        ("$1,200.50", [1200.5], True),
        ("1,200; 7", [7, 1200], True),
        ("[3]", [3], True),
        ("[]", [], True),
        ("4.47", [4.4666], True),
        ("4.47", [4.46], False),
        ("4", [4.2], False),
        ("14229001", [14229000], False),
        ("a", ["a", "b"], False),
        ("0", [], False),
    ],
)
def test_answers_compare_as_sets_and_read_as_typed(typed, cells, right):
    assert Answer.of(cells).matches(read_answer(typed, lambda text: text == "Smith, Jo")) is right
