"""Training and test examples."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..grammar.errors import SemparseError
from .files import StrPath
from .sheets import Sheet, column_names, named_cells, read_sheet
from .tidying import tidied


class Example(NamedTuple):
    """One row, as typed. A cell that is absent or empty is None."""

    line: int
    utterance: str
    derivation: str | None = None
    logical_form: str | None = None
    denotation: str | None = None
    label: str | None = None
    score: str | None = None
    tree: str | None = None
    utterance2: str | None = None
    tree2: str | None = None
    category: str | None = None


COLUMNS = Example._fields[1:]
SYNONYMS = {
    **{column: column for column in COLUMNS},
    **dict.fromkeys(["sentence", "question", "text", "input", "command", "utterances"], "utterance"),
    **dict.fromkeys(["logicalform", "form", "meaning", "lf", "logical_forms"], "logical_form"),
    **dict.fromkeys(["answer", "answers", "denotations"], "denotation"),
}
_MEANINGS = {"derivation", "logical_form", "denotation"}


@dataclass(frozen=True)
class Examples:
    name: str
    """The file's name, for messages."""
    rows: Sequence[Example]

    def has(self, column: str) -> bool:
        return any(getattr(row, column) is not None for row in self.rows)

    def subset(self, rows: Iterable[Example]) -> "Examples":
        return replace(self, rows=list(rows))

    def error(self, row: Example, message: str) -> SemparseError:
        return SemparseError(message, self.name, row.line)


Data = StrPath | Examples | Iterable[Mapping[str, object]]
"""A file's path, or rows as dictionaries from column name to value."""


def read_examples(data: Data, target: str | None = None, usual: str = "") -> Examples:
    """Read examples. With no header, the second column is `target`, or what it looks like, or else `usual`."""
    if isinstance(data, Examples):
        return data
    if isinstance(data, Iterable) and not isinstance(data, str):
        name = "the examples"
        records = [(line, _as_cells(row)) for line, row in enumerate(data, 1)]
    else:
        sheet, columns = read_columns(data, target, usual)
        name, records = sheet.name, [(row.line, named_cells(sheet, columns, row)) for row in sheet.rows]
        records = tidied(records)
    rows = []
    for line, cells in records:
        if "utterance" not in cells:
            raise SemparseError("this row has no utterance; fill it in or remove the row", name, line)
        rows.append(Example(line, cells["utterance"], *map(cells.get, COLUMNS[1:])))
    if not rows:
        raise SemparseError("there are no examples below the header", name)
    return Examples(name, rows)


def read_columns(path: StrPath, target: str | None = None, usual: str = "") -> tuple[Sheet, list[str]]:
    """A file of examples, and its columns as named or guessed."""
    sheet = read_sheet(path, _is_header, SYNONYMS)
    first = column_names(sheet.rows[0].cells, SYNONYMS) if sheet.rows and not sheet.header else []
    if len(first) > 1 and _MEANINGS.intersection(first) and not re.search(r"[(\d]", "".join(first)):
        raise SemparseError(
            "this header has no column named utterance; rename the one that holds the sentences",
            sheet.name,
            sheet.rows[0].line,
        )
    columns = sheet.header or _guess_columns(sheet, target, usual)
    if twice := [column for column in COLUMNS if columns.count(column) > 1]:
        raise SemparseError(f"two columns are named {twice[0]}; rename or remove one", sheet.name)
    return sheet, columns


def _as_cells(row: Mapping[str, object]) -> dict[str, str]:
    import json

    if not isinstance(row, Mapping):
        raise SemparseError(
            'give each example as a dictionary, such as {"utterance": ..., "denotation": ...}'
        )
    return {
        column: value if isinstance(value, str) else json.dumps(value, default=str)
        for column, value in row.items()
        if value is not None and value != ""
    }


def _is_header(names: list[str]) -> bool:
    return "utterance" in names


def _guess_columns(sheet: Sheet, target: str | None, usual: str) -> list[str]:
    width = max((len(row.cells) for row in sheet.rows), default=0)
    if width < 2:
        raise SemparseError(
            "found no header and no second column; put a tab between each utterance and its meaning",
            sheet.name,
        )
    if width == 2 and target:
        return ["utterance", target.replace("-", "_")]
    width = min(width, len(COLUMNS))  # No more can differ in their look.
    guesses = [_guess([row.cells[n] for row in sheet.rows if len(row.cells) > n]) for n in range(1, width)]
    if guesses == [""] or (guesses, usual) == (["denotation"], "label"):
        guesses = [usual.replace("-", "_")]
    if "" in guesses or len(set(guesses)) < len(guesses):
        remedy = "say which with --from, or " if width == 2 else ""
        raise SemparseError(
            "there is no header, and the columns after the first could be logical forms, denotations or "
            f"labels; {remedy}add a first line such as: utterance<TAB>logical_form",
            sheet.name,
        )
    return ["utterance", *guesses]


def _guess(cells: list[str]) -> str:
    """What a column plainly holds, or the empty string."""
    if all(re.match(r"\(.*\([^\W\d]\w*:\S|\([^\W\d]\w*:\S", cell) for cell in cells):
        return "derivation"
    if all(re.fullmatch(r"[-+−]?\d[\d.,/]*|\[.*\]|true|false", cell, re.IGNORECASE) for cell in cells):
        return "denotation"
    return "logical_form" if 2 * sum(cell.endswith(")") for cell in cells) >= len(cells) else ""
