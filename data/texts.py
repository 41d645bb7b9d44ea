"""Plain text: a sentence a line, and a blank line between documents."""

import re
from collections.abc import Iterable
from pathlib import Path

from ..grammar.errors import SemparseError
from .examples import SYNONYMS, Data, Example, Examples, read_examples
from .files import display_name, read_text
from .sheets import SEPARATORS


def read_sentences(data: Data) -> Examples:
    """The lines of a text as utterances. A table with a header, or rows as dictionaries, are read as usual."""
    if isinstance(data, Examples) or (isinstance(data, Iterable) and not isinstance(data, str)):
        return read_examples(data)
    name = display_name(data)
    numbered = enumerate(read_text(data).split("\n"), 1)
    rows = [Example(number, text) for number, line in numbered if (text := line.strip())]
    if not rows:
        raise SemparseError("the file is empty", name)
    if _is_header(rows[0].utterance):
        if data == "-" or not Path(data).is_file():
            raise SemparseError("only plain text can be piped to this model; name the table's file", name)
        return read_examples(data)
    if all("\t" in row.utterance for row in rows):
        raise SemparseError(
            "every line has a tab, but there is no header; give a sentence a line, or add a first line such "
            "as: utterance<TAB>utterance2<TAB>score",
            name,
        )
    return Examples(name, rows)


def documents(examples: Examples) -> list[list[Example]]:
    """The runs of rows that no blank line interrupts."""
    runs: list[list[Example]] = []
    for row in examples.rows:
        if not runs or runs[-1][-1].line + 1 != row.line:
            runs.append([])
        runs[-1].append(row)
    return runs


def _is_header(line: str) -> bool:
    cells = [cell.strip('" ').casefold() for cell in re.split(f"[{SEPARATORS}]", line)]
    known = [SYNONYMS[cell] for cell in cells if cell in SYNONYMS]
    return "utterance" in cells or ("utterance" in known and len(known) > 1)
