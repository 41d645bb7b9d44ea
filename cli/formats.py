"""One line of output for one result."""

import json
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from .terminal import harmless

if TYPE_CHECKING:
    from ..learn.model import Result

_encode = json.JSONEncoder(ensure_ascii=False).encode
_BREAKS = re.compile(r"[\t\n\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029]")


def _flat(text: str) -> str:
    return text if text.isprintable() else harmless(_BREAKS.sub(" ", text))


def _text(result: "Result", k: int) -> str:
    line = _flat(result.text())
    return "\t".join([line, *(_flat(other.text()) for other in result.alternatives)]) if k > 1 else line


def _tsv(result: "Result", k: int) -> str:
    cells = [result.utterance, *result.cells()]
    if k > 1:
        cells += [cell for other in result.alternatives for cell in other.cells()]
    # A leading space keeps a spreadsheet from running a cell as a formula, and our reader ignores it.
    guarded = [" " + cell if cell[:1] in ("=", "@") else cell for cell in cells]
    if cells[0][:1] in ("+", "-"):
        guarded[0] = " " + cells[0]
    return "\t".join(map(_flat, guarded))


def _jsonl(result: "Result", k: int) -> str:
    record = result.as_dict()
    if k > 1:
        record["alternatives"] = [other.as_dict() for other in result.alternatives]
    line = _encode(record)
    return line if line.isprintable() else json.dumps(record)


LINE_FORMATS: dict[str, Callable[["Result", int], str]] = {"text": _text, "tsv": _tsv, "jsonl": _jsonl}
