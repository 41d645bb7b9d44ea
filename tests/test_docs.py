"""The manual's examples run."""

import re
import shlex
from pathlib import Path

import pytest

from semparse.cli.main import commands

ROOT = Path(__file__).parents[1]
PAGES = [
    "README.md",
    *(f"docs/{name}.md" for name in ("commands", "grammars", "induction", "learning", "python", "tables")),
    *(f"docs/{name}.md" for name in ("reports", "scaling")),
]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_on_a_page_run(page, cli, grammar, tmp_path):
    (tmp_path / "data").symlink_to(ROOT / "data")
    lines = [
        line for block in blocks(page, "sh") for line in block.splitlines() if line.startswith("semparse ")
    ]
    assert lines or blocks(page, "python") or blocks(page, "lark")
    for line in lines:
        assert cli(*shlex.split(line, comments=True)[1:]).exit_code == 0, line
    for block in blocks(page, "python"):
        exec(block, {})
    for block in blocks(page, "lark"):
        grammar(block)


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\(([\w/.-]+)(?:#[\w-]+)?\)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_every_flag_is_documented():
    manual = "".join(page.read_text() for page in ROOT.glob("docs/*.md"))
    options = [
        option
        for command in commands.commands.values()
        for option in command.params
        if option.opts[0][0] == "-"
    ]
    assert [option.opts for option in options if not any(flag in manual for flag in option.opts)] == []
