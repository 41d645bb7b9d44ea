import pytest

from semparse import SemparseError
from semparse.data.texts import documents, read_sentences


def test_a_blank_line_ends_a_document(write):
    examples = read_sentences(write("a.txt", '\ufeffOne, two; three.\r\n"Four\n \n\nFive | six\n'))
    assert [[(row.line, row.utterance) for row in run] for run in documents(examples)] == [
        [(1, "One, two; three."), (2, '"Four')],
        [(5, "Five | six")],
    ]


def test_a_first_line_that_only_sounds_like_a_header_is_text(write):
    assert read_sentences(write("a.txt", "Question\nAnswer\n")).rows[0].utterance == "Question"


@pytest.mark.parametrize("header", ["utterance\tscore", "Sentence\tScore"])
def test_a_table_is_read_by_its_header(write, header):
    (row,) = read_sentences(write("a.tsv", f"{header}\nhello, you\t3\n")).rows
    assert (row.utterance, row.score) == ("hello, you", "3")


@pytest.mark.parametrize(("content", "cause"), [(" \n", "empty"), ("a\tb\t3\nc\td\t4\n", "no header")])
def test_what_is_no_text_is_refused(write, content, cause):
    with pytest.raises(SemparseError, match=cause):
        read_sentences(write("a.txt", content))
