import errno
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import semparse
from semparse.data.examples import read_examples
from semparse.learn.induction import is_induced

VERBS = {"open": "open", "unlock": "open", "close": "close", "shut": "close"}
ROWS = "utterance\tlogical_form\n" + "".join(
    f"{please}{verb} the {thing}\t{meaning}({thing})\n"
    for verb, meaning in VERBS.items()
    for thing, please in (("door", ""), ("gate", "please "), ("window", ""), ("garage", "now "))
)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("doors")
    (folder / "doors.tsv").write_text(ROWS)
    semparse.train(folder / "doors.tsv").save(folder / "doors.model")
    return folder


@pytest.fixture
def teacher(trained, tmp_path):
    shutil.copytree(trained, tmp_path, dirs_exist_ok=True)
    model = tmp_path / "doors.model"
    return semparse.Teacher(semparse.load(model), model, tmp_path / "doors.tsv")


def files(teacher):
    return {path.name: path.read_bytes() for path in Path(teacher.model).parent.iterdir()}


def saved(teacher, *texts):
    """What the saved model makes of some texts, having checked that it has every example in the file right."""
    model = semparse.load(teacher.model)
    assert model.evaluate(teacher.data)["logical_form_accuracy"] == 1
    return [model.parse(text).logical_form for text in texts]


def test_new_words_are_learned_and_carry_over_to_other_sentences(teacher):
    assert not teacher.teach("slam the door", "close(door)").retrained
    lesson = teacher.teach("unbolt the door", "open( door )")
    assert (lesson.line, lesson.appended, lesson.obstacle) == (19, True, None)
    assert saved(teacher, "slam the gate", "unbolt the gate") == ["close(gate)", "open(gate)"]
    assert Path(teacher.data).read_text().endswith("\nunbolt the door\topen(door)\n")


def test_a_new_predicate_is_learned_by_inducing_again(teacher):
    assert "no rule" in teacher.obstacle("paint the door", "paint(door)")
    assert teacher.teach("paint the door", "paint(door)").retrained
    assert teacher.teach("shut the hatch", "close(hatch)").retrained
    assert saved(teacher, "paint the gate", "open the hatch") == ["paint(gate)", "open(hatch)"]


def test_a_word_that_looks_like_a_typo_can_be_taught_its_own_meaning(teacher):
    assert teacher.parser.parse("unlick the door").logical_form == "open(door)"
    teacher.teach("unlick the door", "close(door)")
    assert saved(teacher, "unlick the gate", "unlock the gate") == ["close(gate)", "open(gate)"]


def test_a_larger_model_forgets_nothing(home, samples, tmp_path):
    data = shutil.copy(samples / "home-train.tsv", tmp_path)
    teacher, before = semparse.Teacher(home, tmp_path / "home.model", data), home.weights()
    lessons = {
        "kill the hall lamp": "turn_off(light(hall))",
        "turn on the heater in the snug": "turn_on(heater(living_room))",
        "put on some eggs": "buy('eggs')",
    }
    for lesson in lessons.items():
        teacher.teach(*lesson)
    assert [teacher.parser.parse(text).logical_form for text in lessons] == list(lessons.values())
    for path in (samples / "home-train.tsv", samples / "home-test.tsv"):
        old, new = ({each.line for each in model.evaluate(path).mistakes} for model in (home, teacher.parser))
        assert new <= old
    assert home.weights() == before


def test_an_example_is_not_written_twice_and_a_contradiction_is_pointed_out(teacher):
    same = teacher.teach("Open the door!", "open(door)")
    assert (same.appended, same.line, Path(teacher.data).read_text()) == (False, 2, ROWS)
    assert teacher.teach("open the door", "close(door)").contradicts == [2]
    assert semparse.load(teacher.model).parse("open the door").logical_form == "close(door)"


def test_undo_restores_both_files(teacher):
    before = files(teacher)
    teacher.teach("slam the door", "close(door)")
    teacher.undo()
    assert files(teacher) == before
    with pytest.raises(semparse.SemparseError, match="nothing to undo"):
        teacher.undo()


def test_files_that_changed_meanwhile_are_not_written_over(teacher):
    teacher.teach("slam the door", "close(door)")
    Path(teacher.data).write_text(ROWS + "bang the gate\tclose(gate)\n")
    with pytest.raises(semparse.SemparseError, match="left alone"):
        teacher.undo()
    teacher.teach("unbolt the door", "open(door)")
    assert "bang the gate" in Path(teacher.data).read_text()
    teacher.parser.save(teacher.model)
    with pytest.raises(semparse.SemparseError, match="load it again"):
        teacher.teach("latch the door", "close(door)")


def test_without_the_training_file_words_are_learned_but_nothing_is_retrained(teacher, tmp_path):
    apart = semparse.Teacher(teacher.parser, teacher.model, tmp_path / "new.tsv")
    assert teacher.has_training_data and not apart.has_training_data
    apart.teach("slam the door", "close(door)")
    assert "lacks the training examples" in apart.teach("paint the door", "paint(door)").obstacle
    assert saved(teacher, "slam the gate") == ["close(gate)"]
    assert [row.logical_form for row in read_examples(apart.data).rows] == ["close(door)", "paint(door)"]


def test_an_edited_grammar_is_never_replaced(teacher, grammar):
    source = teacher.parser.grammar.rules.source
    assert is_induced(grammar(source).grammar.rules)
    assert not is_induced(grammar(source.replace('"shut"', '"shut" | "slam"')).grammar.rules)


def test_a_correction_that_would_break_other_examples_changes_nothing(sums, samples, tmp_path):
    data = Path(shutil.copy(samples / "arithmetic-train.tsv", tmp_path))
    data.write_text("".join(data.read_text().splitlines(True)[:120]))
    teacher = semparse.Teacher(semparse.load(sums), shutil.copy(sums, tmp_path), data)
    before = files(teacher)
    for form, message in (("+(1, 2)", "nothing was changed"), ("+(2,", "malformed")):
        with pytest.raises(semparse.SemparseError, match=message):
            teacher.teach("one plus one", form)
    assert files(teacher) == before


def test_a_file_of_answers_gets_the_answer(write, tmp_path):
    data = write("sums.tsv", "question,answer\none,1\ntwo,2\none plus two,3\ntwo plus two,4\n")
    parser = semparse.train(data, "arithmetic")
    teacher = semparse.Teacher(parser, tmp_path / "sums.model", data)
    teacher.teach("nine plus one", answer="10")
    teacher.teach("seven", "7")
    assert Path(data).read_text().endswith("4\nnine plus one,10\nseven,7\n")
    assert [teacher.parser.parse(text).denotation for text in ("nine", "seven plus two")] == [9, 9]


@pytest.mark.parametrize("successes", [0, 1])
def test_a_full_disk_leaves_both_files_as_they_were(teacher, monkeypatch, successes):
    before, parser, left = files(teacher), teacher.parser, iter(range(successes))

    def fsync(_):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(semparse.SemparseError, match="No space left"):
        teacher.teach("slam the door", "close(door)")
    assert files(teacher) == before and teacher.parser is parser


def test_a_kill_while_saving_leaves_both_files_as_they_were(teacher):
    before = files(teacher)
    script = """
import os, signal, sys, zipfile, semparse
teacher = semparse.Teacher(semparse.load(sys.argv[1]), *sys.argv[1:])
zipfile.ZipFile._write_end_record = lambda _: os.kill(os.getpid(), signal.SIGKILL)
teacher.teach("slam the door", "close(door)")
"""
    run = subprocess.run([sys.executable, "-c", script, teacher.model, teacher.data], check=False)
    assert run.returncode == -signal.SIGKILL
    assert files(teacher).items() >= before.items()
