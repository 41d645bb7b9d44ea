"""Show what `inspect` found in the terminal."""

from collections.abc import Iterator, Mapping
from typing import Any

from rich.cells import cell_len
from rich.text import Text

from ..grammar.checking import WARNINGS, Checked
from .lines import line, show


def show_model(found: Mapping[str, Any]) -> None:
    show(_model_lines(found))


def show_checked(checked: Checked) -> None:
    lines = [
        line(
            f"{path}:{number}: " if number else f"{path}: ",
            (kind, "bold yellow" if kind in WARNINGS else "bold red"),
            f": {message}",
        )
        for kind, _, message, path, number in checked.problems
    ]
    warnings = sum(problem.kind in WARNINGS for problem in checked.problems)
    counts = [(checked.rules, "rule"), (checked.terminals, "terminal")]
    counts += [(len(checked.problems) - warnings, "error"), (warnings, "warning")]
    total = ", ".join(f"{count} {noun}{'s' * (count != 1)}" for count, noun in counts)
    show([*lines, line(total, "." if checked.complete else ". Correct these, and there may be more.")])


def _model_lines(found: Mapping[str, Any]) -> Iterator[Text]:
    yield line(
        (f"A {found['kind']} model", "bold"),
        f", in file format {found['format']}",
    )
    for section in ("training", "task", "settings", "sizes", "encoder", "reranker"):
        if found.get(section):
            yield line((f"{section.title():9}", "bold"), _listed(found[section]))
    lexicon = {label: _listed(words) for label, words in found.get("lexicon", {}).items()}
    yield from _table("Learned lexicon", list(lexicon.items()))
    yield from _table(
        "Phrases", [(each["phrase"], each["logical_form"]) for each in found.get("phrases", ())]
    )
    yield from _table(
        "Strongest features", [(f"{each['weight']:+.2f}", each["text"]) for each in found.get("features", ())]
    )
    yield from _table(
        "Arrays", [(name, " x ".join(map(str, shape))) for name, shape in found.get("arrays", {}).items()]
    )


def _table(title: str, rows: list[tuple[str, str]]) -> Iterator[Text]:
    if rows:
        yield line()
        yield line((title, "bold"))
        width = min(max(cell_len(key) for key, _ in rows), 40)
        yield from (
            line("  ", (key, "cyan"), " " * (max(width - cell_len(key), 0) + 2), rest) for key, rest in rows
        )


def _listed(value: Any) -> str:
    if isinstance(value, Mapping):
        given = {
            name: each for name, each in value.items() if each not in (None, [], {}) and name != "arrays"
        }
        return ", ".join(
            f"{name} ({_listed(each)})" if isinstance(each, Mapping) else f"{name} {_listed(each)}"
            for name, each in given.items()
        )
    if isinstance(value, list):
        return " ".join(map(_listed, value[:20])) + " ..." * (len(value) > 20)
    return f"{value:.3g}" if isinstance(value, float) else str(value)
