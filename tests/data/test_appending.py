import codecs

import pytest

from semparse import SemparseError
from semparse.data.appending import ExampleFile
from semparse.data.examples import read_examples

CELLS = {"utterance": '"Café", he said; ok', "logical_form": "say('Café', \"x\")", "denotation": "3"}


def opened(path):
    return ExampleFile(path, "logical-form", ["utterance", "logical_form"])


@pytest.mark.parametrize(
    ("before", "ending"),
    [
        (b"utterance\tlogical_form\nhi\tf(a)\n", b'"x")\n'),
        (b"utterance\tlogical_form\r\nhi\tf(a)", b'"x")\r\n'),
        (b"utterance\tlogical_form\rhi\tf(a)\r", b'"x")\r'),
        (b"hi\tf(a)\n", b'"x")\n'),
        (b"utterance\tlogical_form\n", b'"x")\n'),
        (b"", b'"x")\n'),
        (b"My notes\n\nid\tMeaning\tSentence\tnote\n1\tf(a)\thi\t\n\n", b'ok"\t\n'),
        (codecs.BOM_UTF8 + b"utterance,logical_form\r\nhi,f(a)\r\n", b'""x"")"\r\n'),
        ("question;form;answer\nthé;f(a);1\n".encode("cp1252"), b";3\n"),
        (codecs.BOM_UTF16_LE + "utterance\tlogical_form\r\nhi\tf(a)\r\n".encode("utf-16-le"), b"\r\0\n\0"),
        (codecs.BOM_UTF16_BE + "utterance\tlogical_form\nhi\tf(a)\n".encode("utf-16-be"), b"\0)\0\n"),
    ],
)
def test_a_row_is_added_in_the_files_own_layout_and_reads_back(write, before, ending):
    file = opened(write("examples.tsv", before))
    after, line = file.with_row(CELLS)
    assert after.startswith(before) and after.endswith(ending)
    *old, new = read_examples(write("examples.tsv", after)).rows
    assert old == file.examples.rows
    assert (new.line, new.utterance, new.logical_form) == (line, CELLS["utterance"], CELLS["logical_form"])


def test_what_the_file_cannot_hold_is_refused(write, tmp_path):
    latin = opened(write("latin.tsv", "utterance\tlogical_form\nthé\tf(a)\n".encode("cp1252")))
    with pytest.raises(SemparseError, match="save it as UTF-8"):
        latin.with_row({"utterance": "灯", "logical_form": "lamp"})
    with pytest.raises(SemparseError, match="no denotation column"):
        latin.with_row({"utterance": "two", "denotation": "2"})
    with pytest.raises(SemparseError, match="not a regular file"):
        opened(tmp_path)
