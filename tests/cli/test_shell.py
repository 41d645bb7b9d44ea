import os
import sys
from pathlib import Path

import pexpect
import pytest

import semparse

ROWS = "utterance\tlogical_form\n" + "".join(
    f"{verb} the {thing}\t{verb}({thing})\n"
    for verb in ("open", "close")
    for thing in ("door", "gate", "window")
)
UP, LEFT, BACKSPACE = "\x1b[A", "\x1b[D", "\x7f"


@pytest.fixture
def model(write):
    path = Path(write("doors.tsv", ROWS)).with_suffix(".model")
    semparse.train(path.with_suffix(".tsv")).save(path)
    return path


def added(model):
    return model.with_suffix(".tsv").read_text().removeprefix(ROWS).splitlines()


def test_a_piped_dialogue_corrects_the_model_and_survives_mistakes(cli, model):
    typed = [":1", "slam the door", ":9", ":nonsense", "= close(", "= close(door)", "paint the gate"]
    typed += ["= piant(gate)", "n", "= paint(gate)", "y", "please open the gate", ":1", ":undo", ":why"]
    run = cli("shell", "-m", model, stdin="\n".join(typed).encode() + b"\n\xff\n:1\n")
    assert run.exit_code == 0
    assert added(model) == ["slam the door\tclose(door)", "paint the gate\tpaint(gate)"]
    assert semparse.load(model).parse("paint the gate").logical_form == "paint(gate)"
    for message in (
        "type an utterance first",
        "no reading 9",
        "no command",
        "malformed",
        "Nothing was changed",
    ):
        assert message in run.stderr
    assert '"open" stands for open' in run.stdout and "not UTF-8" in run.stdout


def test_a_grammar_shows_readings_and_cannot_be_corrected(cli):
    run = cli("shell", "-g", "arithmetic-gold", stdin="minus two plus three\n:2\n")
    assert ":2  0.50  neg(+(2, 3)) = -5" in run.stdout and "only a model" in run.stderr
    assert cli("shell", "-g", "arithmetic-gold", "sums.tsv").exit_code == 2


def test_the_model_is_never_taken_for_the_examples(cli, model):
    assert cli("shell", "-m", model, model).exit_code == 2


def test_editing_history_and_completion_in_a_terminal(model, tmp_path):
    def start():
        home = {"HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path), "INPUTRC": os.devnull}
        environment = os.environ | home | {"TERM": "xterm", "NO_COLOR": "1"}
        arguments = ["-m", "semparse.cli", "shell", "-m", str(model)]
        child = pexpect.spawn(sys.executable, arguments, env=environment, encoding="utf-8", timeout=120)
        child.expect_exact("> ")
        return child

    def enter(keys):
        shell.send(keys + "\r")
        shell.expect(r"\n(\x1b\[\?2004h)?> ")
        return shell.before

    shell = start()
    assert "open(door)" in enter("opn the door" + LEFT * 10 + "e")
    assert "open(gate)" in enter(UP + BACKSPACE * 4 + "gate")
    shell.send("abandoned")
    shell.expect_exact("abandoned")
    shell.sendintr()
    shell.expect_exact("> ")
    enter("slam the window")
    assert "Learned" in enter("= cl\t(wi\t)")
    enter("close the door a bit")
    enter(":edit")
    assert "Learned" in enter(BACKSPACE * 5 + "gate)")
    shown = enter("open the [red]door[/] \x16\x1b]0;owned\x16\x07")
    assert "\x1b]" not in shown + enter(":why")
    enter("close the gate")
    shell.sendeof()
    shell.expect(pexpect.EOF)
    assert shell.wait() == 0
    assert added(model) == ["slam the window\tclose(window)", "close the door a bit\tclose(gate)"]

    shell = start()
    assert "close(gate)" in enter(UP)
    shell.sendline(":q")
    shell.expect(pexpect.EOF)
    assert shell.wait() == 0
