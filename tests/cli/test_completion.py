import os
import shutil
import subprocess
import sys
from pathlib import Path

import pexpect
import pytest
from click.shell_completion import ShellComplete

from semparse.cli.completion import ENCODERS
from semparse.cli.main import commands

BIN = Path(sys.executable).parent


def offered(line):
    *words, incomplete = line.split(" ")
    items = ShellComplete(commands, {}, "semparse", "").get_completions(words, incomplete)
    return ["FILES" if item.type == "file" else item.value for item in items]


@pytest.mark.parametrize(
    ("line", "want"),
    [
        ("ev", ["evaluate"]),
        ("evaluate --fai", ["--fail-under"]),
        ("parse -g arithmetic-", ["FILES", "arithmetic-gold", "arithmetic-lifted"]),
        ("entail -g e", ["FILES", "english"]),
        ("parse --executor s", ["FILES", "scan"]),
        ("parse --format s", ["svg"]),
        ("parse -m ", ["FILES"]),
        ("train x.tsv --encoder tree-", ["tree-rnn", "tree-lstm"]),
    ],
)
def test_names_and_files_are_offered(line, want):
    assert offered(line) == want


def test_the_encoders_offered_are_those_there_are():
    pytest.importorskip("torch")
    from semparse.learn.neural import encoders

    assert set(ENCODERS) == set(encoders.ENCODERS)


def test_completion_imports_nothing_slow():
    request = {"_SEMPARSE_COMPLETE": "bash_complete", "COMP_WORDS": "semparse train -g sc", "COMP_CWORD": "3"}
    command = [sys.executable, "-X", "importtime", "-m", "semparse.cli"]
    run = subprocess.run(command, env=os.environ | request, capture_output=True, text=True, check=True)
    assert run.stdout.split() == ["file,sc", "plain,scan"]
    assert not {"numpy", "lark", "rich", "torch"} & {
        line.split("|")[-1].strip() for line in run.stderr.splitlines()
    }


@pytest.mark.parametrize(
    ("shell", "flag", "setup"),
    [
        ("bash", "--norc", 'eval "$(_SEMPARSE_COMPLETE=bash_source semparse)"'),
        ("zsh", "-f", 'autoload -U compinit; compinit -Du; eval "$(_SEMPARSE_COMPLETE=zsh_source semparse)"'),
        ("fish", "--no-config", "_SEMPARSE_COMPLETE=fish_source semparse | source"),
    ],
)
def test_tab_completes_in_a_real_shell(shell, flag, setup, write, tmp_path):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    write("mine.lark", "")
    variables = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "HOME": str(tmp_path), "TERM": "dumb"}
    with pexpect.spawn(shell, [flag], cwd=tmp_path, env=os.environ | variables, encoding="utf-8") as terminal:
        terminal.sendline(f"{setup}; printf 'rea%s' dy")
        terminal.expect("ready")
        # After completing, Ctrl-A goes to the start of the line, to print its words instead of running them.
        terminal.sendline("semparse tra\t-g mi\t--encoder att\t--executor ar\t\x01printf '%s,' ")
        terminal.expect("semparse,train,-g,mine.lark,--encoder,attention,--executor,arithmetic,")
