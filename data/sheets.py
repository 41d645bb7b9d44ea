"""Rows and cells of a delimited text file, as people and spreadsheets save it."""

import csv
import re
import unicodedata
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ..grammar.errors import SemparseError
from .files import StrPath, display_name, read_text

SEPARATORS = "\t;,|"
HEADER_WITHIN = 20
MAX_ROW = 1_000_000
"""Characters."""
TOTAL = r"(?:grand )?totals?:?"
_FENCE = re.compile(r"^```\w* *$", re.MULTILINE)  # What pasting from a chat leaves.
_INSIDE = r'[^"\t]*+(?:""[^"\t]*+)*+'
_QUOTED = re.compile(rf' *"({_INSIDE})" *')
_QUOTED_CELL = re.compile(rf'(?<![^\n{SEPARATORS}]) *+"{_INSIDE}" *+(?![^\n{SEPARATORS}])')
_BREAK = "\0"
"""Stands for a line break inside a cell. No text file holds it."""


class Row(NamedTuple):
    line: int
    cells: list[str]


class Sheet(NamedTuple):
    name: str
    header: list[str] | None
    """Column names in lower snake case, or None if the file has no header."""
    rows: list[Row]
    """Rows below the header that are not blank, without their trailing empty cells."""
    separator: str = "\t"


def table_text(path: StrPath) -> str:
    """A file's text, with one spelling for the spaces and accents that look the same."""
    text = unicodedata.normalize("NFC", read_text(path).replace("\xa0", " "))
    return _FENCE.sub("", text) if "```" in text else text


def read_sheet(path: StrPath, is_header: Callable[[list[str]], bool], synonyms: Mapping[str, str]) -> Sheet:
    """Lines above the header are a title, and are skipped."""
    name, lines = display_name(path), _lines(table_text(path))
    if long := next((number for number, text in lines if len(text) > MAX_ROW), None):
        raise SemparseError(f"this row is longer than the limit of {MAX_ROW:,} characters", name, long)
    if not lines:
        raise SemparseError("the file is empty", name)
    try:
        for position, (_, text) in enumerate(lines[:HEADER_WITHIN]):
            for separator in [mark for mark in SEPARATORS if mark in text] or "\t":
                cells = split_cells(text, separator)
                header = column_names(cells, synonyms)
                # Lower down, one familiar word may be data, and taking it for a header would drop the rows above.
                sure = len({*header} & {*synonyms.values()}) > 1 or is_header(column_names(cells, {}))
                if is_header(header) and (position == 0 or (sure and len(header) > 1)):
                    return Sheet(name, header, _rows(lines[position + 1 :], separator), separator)
        separator = _separator([text for _, text in lines[:200]])
        return Sheet(name, None, _rows(lines, separator), separator)
    except csv.Error as error:
        raise SemparseError(f"cannot be read as a table: {error}", name) from None


def named_cells(sheet: Sheet, columns: list[str], row: Row) -> dict[str, str]:
    """A row's cells that are not empty, by column name."""
    if len(row.cells) > len(columns):
        raise SemparseError(
            f"this row has {len(row.cells)} cells but the file has {len(columns)} columns; "
            "remove the stray separator, or put the cell that holds it in double quotes",
            sheet.name,
            row.line,
        )
    return {column: cell for column, cell in zip(columns, row.cells, strict=False) if cell}


def _lines(text: str) -> list[tuple[int, str]]:
    """The rows that are not blank, with their line numbers.

    A row is one line, unless quote marks enclose a whole cell with line breaks, which then become spaces. Such a
    cell holds no tab, so a quote that is never closed swallows nothing.
    """
    if '"' in text:
        text = _QUOTED_CELL.sub(lambda cell: cell[0].replace("\n", _BREAK), text)
    lines, number = [], 1
    for line in text.split("\n"):
        if line and not line.isspace():
            lines.append((number, line.replace(_BREAK, " ")))
        number += 1 + line.count(_BREAK)
    return lines


def column_names(cells: list[str], synonyms: Mapping[str, str]) -> list[str]:
    names = [re.sub(r"[\s_-]+", "_", cell.casefold().strip("#: ")) for cell in cells]
    for position, name in enumerate(names):
        if len(names) > 1 and name in synonyms and synonyms[name] not in names:
            names[position] = synonyms[name]
    return names


def _separator(lines: list[str]) -> str:
    """Without a header: tabs if there are any, or else the mark that cuts every line into as many cells."""
    if not any("\t" in line for line in lines):
        for separator in SEPARATORS[1:]:
            widths = {len(split_cells(line, separator)) for line in lines}
            if len(widths) == 1 and widths != {1}:
                return separator
    return "\t"


def _rows(lines: list[tuple[int, str]], separator: str) -> list[Row]:
    rows = []
    for number, text in lines:
        cells = split_cells(text, separator)
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(number, cells))
    return rows


def split_cells(line: str, separator: str) -> list[str]:
    if '"' not in line:
        cells = line.split(separator)
    elif separator == "\t":
        # Most TSV files have no quoting, so a quote mark counts only where it encloses a whole cell.
        cells = [m[1].replace('""', '"') if (m := _QUOTED.fullmatch(c)) else c for c in line.split("\t")]
    else:
        cells = next(csv.reader([line + "\n"], delimiter=separator, skipinitialspace=True))
        if cells[-1].endswith("\n"):  # The quote that opens this cell is never closed, so it is ordinary.
            cells[-1:] = f'"{cells[-1]}'.split(separator)
    return [cell.strip() for cell in cells]
