"""Rows and cells of a delimited text file, as people and spreadsheets save it."""

import csv
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ..grammar.errors import SemparseError
from .files import StrPath, display_name, read_text

SEPARATORS = "\t;,|"
HEADER_WITHIN = 20
_BLANK = re.compile(r"\s*|```\w*")  # A fence is what pasting from a chat leaves.
_QUOTED = re.compile(r' *"((?:[^"]|"")*)" *')


class Row(NamedTuple):
    line: int
    cells: list[str]


class Sheet(NamedTuple):
    name: str
    header: list[str] | None
    """Column names in lower snake case, or None if the file has no header."""
    rows: list[Row]
    """Rows below the header that are not blank, without their trailing empty cells."""


def read_sheet(path: StrPath, is_header: Callable[[list[str]], bool], synonyms: Mapping[str, str]) -> Sheet:
    """Read a file in which one line is one row. Lines above the header are a title, and are skipped."""
    name = display_name(path)
    numbered = enumerate(read_text(path).replace("\xa0", " ").split("\n"), 1)
    lines = [(number, text) for number, text in numbered if not _BLANK.fullmatch(text)]
    if not lines:
        raise SemparseError("the file is empty", name)
    try:
        for position, (_, text) in enumerate(lines[:HEADER_WITHIN]):
            for separator in [mark for mark in SEPARATORS if mark in text] or "\t":
                cells = _split(text, separator)
                header = _column_names(cells, synonyms)
                # Lower down, one familiar word may be data, and taking it for a header would drop the rows above.
                sure = len({*header} & {*synonyms.values()}) > 1 or is_header(_column_names(cells, {}))
                if is_header(header) and (position == 0 or (sure and len(header) > 1)):
                    return Sheet(name, header, _rows(lines[position + 1 :], separator))
        return Sheet(name, None, _rows(lines, _separator([text for _, text in lines[:200]])))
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


def _column_names(cells: list[str], synonyms: Mapping[str, str]) -> list[str]:
    names = [re.sub(r"[\s_-]+", "_", cell.casefold().strip("#: ")) for cell in cells]
    for position, name in enumerate(names):
        if len(names) > 1 and name in synonyms and synonyms[name] not in names:
            names[position] = synonyms[name]
    return names


def _separator(lines: list[str]) -> str:
    """Without a header: tabs if there are any, or else the mark that cuts every line into as many cells."""
    if not any("\t" in line for line in lines):
        for separator in SEPARATORS[1:]:
            widths = {len(_split(line, separator)) for line in lines}
            if len(widths) == 1 and widths != {1}:
                return separator
    return "\t"


def _rows(lines: list[tuple[int, str]], separator: str) -> list[Row]:
    rows = []
    for number, text in lines:
        cells = _split(text, separator)
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(number, cells))
    return rows


def _split(line: str, separator: str) -> list[str]:
    if '"' not in line:
        cells = line.split(separator)
    elif separator == "\t":
        # Most TSV files have no quoting, so a quote mark counts only where it encloses a whole cell.
        cells = [m[1].replace('""', '"') if (m := _QUOTED.fullmatch(c)) else c for c in line.split("\t")]
    else:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]
