"""What `parse` prints for a batch of lines. With `--jobs`, this runs in the workers."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..learn.model import Model, Result, as_record
from .terminal import one_line

_encode = json.JSONEncoder(ensure_ascii=False).encode


def _text(result: Result, k: int) -> str:
    line = one_line(result.text())
    return "\t".join([line, *(one_line(other.text()) for other in result.alternatives)]) if k > 1 else line


def _tsv(result: Result, k: int) -> str:
    cells = [result.utterance, *result.cells()]
    if k > 1:
        cells += [cell for other in result.alternatives for cell in other.cells()]
    return tsv_line(cells)


def tsv_line(cells: Sequence[str]) -> str:
    """Cells that stay text in a terminal and a spreadsheet. The first is an utterance."""
    # A leading space keeps a spreadsheet from running a cell as a formula, and our reader ignores it.
    guarded = [" " + cell if cell[:1] in ("=", "@") else cell for cell in cells]
    if cells[0][:1] in ("+", "-"):
        guarded[0] = " " + cells[0]
    return "\t".join(map(one_line, guarded))


def _jsonl(result: Result, k: int) -> str:
    line = _encode(record := as_record(result, k))
    return line if line.isprintable() else json.dumps(record)


class Printed(NamedTuple):
    output: str
    lines: int
    parsed: bool
    """Whether any line was."""
    errors: list[tuple[int, str]]
    """For standard error: a line's place in the batch, and why it has no parse."""


@dataclass(frozen=True)
class Printer:
    style: str
    k: int
    colour: bool
    blanks_are_errors: bool

    def __call__(self, model: Model[Any], texts: Sequence[str]) -> Printed:
        results, show, k = model.parse_batch(texts, self.k), self.format(), self.k
        failed = [(place, result) for place, result in enumerate(results) if result.error is not None]
        errors = [
            (place, result.error)
            for place, result in failed
            if self.style != "jsonl" and (self.blanks_are_errors or result.utterance.strip())
        ]
        output = "\n".join([show(result, k) for result in results]) + "\n"
        return Printed(output, len(texts), len(failed) < len(texts), errors)

    def format(self) -> Callable[[Result, int], str]:
        if self.style == "svg":
            from ..learn.evaluation.drawing import draw_svg

            return lambda result, _: draw_svg(result)
        if self.style == "tree":
            from .trees import drawn

            return lambda result, _: drawn(result, self.colour)
        return {"text": _text, "tsv": _tsv, "jsonl": _jsonl}[self.style]
