"""Files as spreadsheets and people leave them: the same result as a clean file, or the cause."""

import unicodedata

import pytest

from semparse import Executor, SemparseError
from semparse.data.examples import read_examples
from semparse.data.grammars import read_lexicon
from semparse.data.tables.csvfiles import read_table
from semparse.data.worlds import read_facts
from semparse.grammar.domains.tables.answers import read_answer
from semparse.grammar.syntax.tokens import words


@pytest.fixture
def column(write):
    """The cells of a column as they are read."""

    def read(name, cells):
        text = f"utterance\t{name}\n" + "".join(f"x\t{cell}\n" for cell in cells)
        return [getattr(row, name) for row in read_examples(write("x.tsv", text)).rows]

    return read


@pytest.mark.parametrize("separator", "\t,;")
def test_a_quoted_cell_may_span_lines(write, separator):
    text = '"Utterance"~"Logical\nform"\n"add\n\n""one"""~"f(a,\nb)"\nlast~g\n'.replace("~", separator)
    assert [row[:4] for row in read_examples(write("x.csv", text)).rows] == [
        (3, 'add  "one"', None, "f(a, b)"),
        (7, "last", None, "g"),
    ]


@pytest.mark.parametrize(("separator", "last"), [("\t", 'six inches: 6"'), (",", "last")])
def test_a_quote_that_is_not_closed_in_its_cell_is_ordinary(write, separator, last):
    text = f'utterance~denotation\n"open~1\n{last}~2\n'.replace("~", separator)
    rows = read_examples(write("x.csv", text)).rows
    assert [(row.utterance, row.denotation) for row in rows] == [('"open', "1"), (last, "2")]


@pytest.mark.parametrize(("total", "count"), [("3.5", 2), ("7", 3)])
def test_a_total_row_goes_only_if_it_is_the_sum(write, total, count):
    text = f"utterance\tdenotation\none\t1\nmore\t2.5\nTotal\t{total}\n"
    assert len(read_examples(write("x.tsv", text)).rows) == count


@pytest.mark.parametrize(
    "cells",
    [
        ["2.5", "1200", "-54"],
        ["2.5", "1,200", "(54)"],
        ["2,5", "1.200", "54-"],
        ["2,50 €", "1\u202f200", "−54"],
        ["２.５", "$1,200.00", "-5.4e1"],
    ],
)
def test_denotations_are_the_same_numbers_however_spelled(column, cells):
    assert list(map(Executor().read, column("denotation", cells))) == [2.5, 1200, -54]


@pytest.mark.parametrize("cell", ["007", "1+2", "1,2,3", "12 34", "3-4", "-5-", "(-5)"])
def test_what_only_resembles_a_number_stays_text(cell):
    assert Executor().read(cell) == cell


def test_computed_text_that_resembles_a_number_still_matches():
    assert Executor().same("3,4", Executor().read("3,4"))


def test_scores_may_have_decimal_commas(column):
    assert column("score", ["3,5", "4", "1,250"]) == ["3.5", "4", "1.25"]


def test_a_label_has_one_spelling(column):
    cells = ["café", "Café", "café.", "café", unicodedata.normalize("NFD", "café"), "A", "a"]
    assert column("label", cells) == ["café"] * 5 + ["A", "a"]


def test_an_answer_s_date_is_read_or_refused():
    assert read_answer("31/01/2024", lambda _: False) == read_answer("2024-01-31", lambda _: False)
    with pytest.raises(SemparseError, match="could be 2024-01-02 or 2024-02-01"):
        read_answer("01/02/2024", lambda _: False)


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (
            read_examples,
            "query\tlogical_form\none\tf(1)\n",
            "line 1: this header has no column named utterance",
        ),
        (read_lexicon, "phrase\tcategory\noslo\tcity\n", "line 2: a row needs a phrase and a logical_form"),
        (read_lexicon, "phrase\tlogical_form\n", "no phrases"),
    ],
)
def test_a_header_that_lacks_a_column_is_not_taken_for_data(write, read, text, cause):
    with pytest.raises(SemparseError, match=cause):
        read(write("x.tsv", text))


def test_a_world_s_named_columns_come_in_any_order_among_others(write):
    text = "Remarks\tsecond\tfirst\tpredicate\nsure\t\tTom\tcat\nseen\tAnn\tTom\tlike\n"
    assert read_facts(write("x.tsv", text)) == [["cat", "Tom"], ["like", "Tom", "Ann"]]


@pytest.mark.parametrize(
    "text",
    [
        "```csv\nname,mass\nOld Tom,1.5\nAnn,-2\n```\n",
        "name,mass\n,kg\nOld Tom,1.5\nAnn,-2\n",
        "name,mass\nOld\xa0Tom,１.５\nAnn,2-\n",
    ],
)
def test_a_table_s_numbers_stay_numbers(write, text):
    columns, rows = read_table(write("x.csv", text))
    assert (columns, list(rows)) == ({"name": "TEXT", "mass": "REAL"}, [("Old Tom", 1.5), ("Ann", -2)])


def test_a_first_row_with_no_numbers_is_not_taken_for_units(write):
    assert next(read_table(write("x.csv", "name,mass\nTom,\nAnn,2\n"))[1]) == ("Tom", None)


def test_a_sign_set_apart_from_its_number_is_not_lost_unseen(grammar):
    assert grammar('start: "to" /\\d+/').parse("to - 10").error == "no parse: unknown word '-'"
    assert words("5 - 10 well-known - cats") == ("5", "10", "well", "known", "cats")
