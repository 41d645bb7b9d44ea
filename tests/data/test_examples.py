import pytest

from semparse import SemparseError
from semparse.data.examples import read_examples
from semparse.data.files import replacing
from semparse.data.grammars import read_lexicon

CLEAN = "utterance\tlogical_form\nun café, s’il vous plaît\torder('café', 1)\ntwo teas\torder('tea', 2)\n"
WANT = [("un café, s’il vous plaît", "order('café', 1)"), ("two teas", "order('tea', 2)")]
BODY = CLEAN.partition("\n")[2]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        BODY,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\t\t\n\n\t\n"),
        CLEAN.replace("\t", ";"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        "Utterance \t Logical form\n" + BODY,
        "Question\tMeaning\n" + BODY,
        "Orders, March\n\n" + CLEAN,
        "utterance,logical_form\n" + "".join(f'"{utterance}","{form}"\n' for utterance, form in WANT),
        "id\tLOGICAL_FORM\tutterance\n" + "".join(f"7\t{form}\t{utterance}\n" for utterance, form in WANT),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(write, content):
    assert [(row.utterance, row.logical_form) for row in read_examples(write("x.tsv", content)).rows] == WANT


@pytest.mark.parametrize(
    ("cell", "column"),
    [("-2", "denotation"), ("(+ 1 2)", "logical_form"), ("(number (number:1 one))", "derivation")],
)
def test_a_column_with_no_header_is_recognised(write, cell, column):
    assert getattr(read_examples(write("x.tsv", f"one\t{cell}\n")).rows[0], column) == cell


def test_a_row_that_resembles_a_header_drops_nothing(write):
    assert (
        len(read_examples(write("x.tsv", "call ana\tcall('ana')\ntext\tsend(text)\nstop\tstop()\n")).rows)
        == 3
    )


def test_a_column_that_could_be_either_needs_naming(write):
    path = write("x.tsv", "walk\tI_WALK\n")
    with pytest.raises(SemparseError, match="--from"):
        read_examples(path)
    assert read_examples(path, "denotation").rows[0].denotation == "I_WALK"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("utterance\tlogical_form\n", "no examples"),
        ("just some words\n", "no second column"),
        ("utterance,logical_form\nadd,+(1, 2)\n", "line 2: this row has 3 cells"),
        ("utterance\tdenotation\n\t3\n", "line 2: this row has no utterance"),
        ("utterance\tdenotation\tDenotation\na\t1\t2\n", "two columns are named denotation"),
        (bytes(range(256)) * 8, "not a text file"),
    ],
)
def test_a_bad_file_names_its_cause(write, content, cause):
    with pytest.raises(SemparseError, match=cause):
        read_examples(write("x.tsv", content))


def test_utf8_with_few_unusual_characters_is_not_taken_for_another_encoding(write):
    assert (
        read_examples(write("x.tsv", "utterance\tdenotation\nminus one\t−1\nminus two\t−2\n"))
        .rows[0]
        .denotation
        == "−1"
    )


def test_a_malformed_lexicon_form_gives_its_line(write):
    with pytest.raises(SemparseError, match="line 3: a bracket is not closed"):
        read_lexicon(write("names.tsv", "phrase\tlogical_form\na\tf('a')\nb\tf('b'\n"))


def test_a_failed_write_leaves_the_old_file_whole(write, tmp_path):
    path = write("old.model", "old")
    with pytest.raises(SemparseError, match="No space"), replacing(path) as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("old.model", "old")]
