import pytest

from semparse import SemparseError
from semparse.data.axioms import read_axioms, write_axioms
from semparse.data.worlds import read_facts
from semparse.grammar.proof.axioms import Axiom


@pytest.mark.parametrize(
    "text",
    [
        "cat\tTom\nlike\tTom\tAnn\n",
        "\ufeffMy world\r\n\r\nPredicate\tFirst\tSecond\r\ncat\tTom\t\r\nlike\tTom\tAnn\r\n",
        "predicate;first;second\ncat;Tom;\nlike;Tom;Ann\n",
        "cat,Tom\nlike,Tom,Ann\n",
        "cat,Tom,\nlike,Tom,Ann\n",
        "# Pets\ncat(Tom).\nlike(Tom, Ann)\n",
        "cat Tom\nlike  Tom  Ann\n",
    ],
)
def test_facts_as_people_write_them(write, text):
    assert read_facts(write("world.tsv", text)) == [["cat", "Tom"], ["like", "Tom", "Ann"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cat\tTom\nlike\t\tAnn\n", "line 2: a cell of this fact has no name"),
        ("cat\tTom\nlike Tom Ann\n", "line 2: this fact has no arguments"),
        ("predicate\tfirst\n", "there are no facts"),
    ],
)
def test_bad_facts_are_explained(write, text, message):
    with pytest.raises(SemparseError, match=message):
        read_facts(write("world.tsv", text))


def test_axioms_read_back(tmp_path):
    axioms = [Axiom("convention", "same-subjects"), Axiom("implies", "kitten", "cat")]
    write_axioms(tmp_path / "axioms.tsv", axioms)
    assert read_axioms(tmp_path / "axioms.tsv") == axioms


def test_a_bad_axiom_names_its_line(write):
    with pytest.raises(SemparseError, match="line 2: a row is implies or excludes"):
        read_axioms(write("axioms.tsv", "implies\tkitten\tcat\nis\tcat\tanimal\n"))
