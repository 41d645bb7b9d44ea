"""The tutorial runs from top to bottom, and says what happens. So does the reference for its commands."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("page", ["tutorial", "correcting"])
def test_the_page_runs_in_order(page, cli, tmp_path):
    (tmp_path / "data").symlink_to(ROOT / "data")
    text = (ROOT / "docs" / f"{page}.md").read_text()
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    for (language, block), (next_language, following) in zip(blocks, [*blocks[1:], ("", "")], strict=True):
        shown = following if next_language == "text" else ""
        if language == "lark":
            Path("photos.lark").write_text(block)
        elif language == "python":
            exec(block, {})
        elif language == "sh":
            typed = "".join(re.findall(r"^[>?] (.*\n)", shown, re.MULTILINE))
            printed = [run(cli, line, typed) for line in block.splitlines()][-1]
            # Scores may drift. Lines that have none must be exact.
            exact = re.findall(r"^(?:\w+\(.*\)|Learned .*|Unknown word .*)$", shown, re.MULTILINE)
            assert set(exact) <= set(printed.splitlines()), block


def run(cli, line, typed):
    if not line.startswith("semparse "):
        return subprocess.run(line, shell=True, check=True, capture_output=True, text=True).stdout
    command, _, output = line.partition(" > ")
    result = cli(*shlex.split(command)[1:], stdin=typed)
    assert result.exit_code == 0, line
    if output:
        Path(output).write_text(result.stdout)
    return result.stdout
