"""One CSV file as typed columns, however a spreadsheet saved it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from ...grammar.digits import ORDERS, POINTS, numbers_in, read_date, read_number
from ...grammar.errors import SemparseError
from ..sheets import HEADER_WITHIN, SEPARATORS, TOTAL, table_text

SUFFIXES = (".csv", ".tsv")
MAX_COLUMNS = 2000
"""SQLite's own limit."""
_MISSING = {"", "-", "–", "—", "?", "na", "n/a", "#n/a", "null", "nan", "none", "#div/0!", "#value!"}
"""Cells that stand for no value in a column of numbers or dates."""
_WHOLE = re.compile(r"0|[1-9][0-9]{0,17}")
_TOTAL = re.compile(rf"\s*{TOTAL}\s[^a-z\d]*\d[^a-z]*$", re.IGNORECASE)
"""A last row that sums up the others, and would otherwise win every superlative."""

Reading = dict[str, Any]
"""From each distinct cell of a column to its value."""


def read_table(path: Path) -> tuple[dict[str, str], Iterator[tuple[Any, ...]]]:
    """Each column's name with its SQL type, and the rows. An empty cell is None."""
    text = table_text(path)
    separator = max(SEPARATORS, key=lambda each: _regularity(text[:100_000], each))
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        rows = list(map(tuple, filter(any, reader)))  # The garbage collector soon stops visiting tuples.
    except csv.Error as error:
        message = f"cannot be read as a table: {error}; look for a stray quote mark here or above"
        raise SemparseError(message, str(path), reader.line_num) from None
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows[:HEADER_WITHIN]]
    if not any(filled):
        raise SemparseError("the file is empty; give it a header, or remove it", str(path))
    first = next(place for place, count in enumerate(filled) if 2 * count > max(filled))  # Below any title.
    if long := next((row for row in rows[first:] if any(row[len(rows[first]) :])), None):
        raise SemparseError(
            f"the row that starts with {long[0]!r} has more cells than the header; "
            f"put a cell that holds {separator!r} in double quotes",
            str(path),
        )
    if len(rows) > first + 2 and _TOTAL.match(" ".join(rows[-1])):
        rows.pop()
    if len(rows) > first + 2 and _gives_units(rows[first + 1], rows[first + 2 : first + HEADER_WITHIN]):
        del rows[first + 1]
    columns: dict[str, Sequence[str]] = {}
    below = list(islice(zip_longest(*rows[first + 1 :], fillvalue=""), len(rows[first])))
    for place, header in enumerate(rows[first]):
        name = " ".join(header.split()) or f"column {place + 1}"
        cells = below[place] if place < len(below) else [""] * (len(rows) - first - 1)
        if len(columns) == MAX_COLUMNS and header.strip():
            raise SemparseError(f"there are more columns than the limit of {MAX_COLUMNS:,}", str(path))
        if header.strip() and name.lower() in map(str.lower, columns):
            raise SemparseError(f"two columns are named {name!r}; rename one", str(path))
        if header.strip() or any(map(str.strip, cells)):
            columns[name] = cells
    try:
        readings = _readings(columns, separator)
    except SemparseError as error:
        raise error.at(str(path)) from None
    types = {name: _declared(reading) for name, reading in readings.items()}
    values = zip(*(map(readings[name].__getitem__, cells) for name, cells in columns.items()), strict=True)
    return types, (row for row in values if row.count(None) < len(row))


def _gives_units(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether a row has no digit, and has text (`kg`, `$`) only above numbers, which it would turn into text."""
    for place, cell in enumerate(row):
        column = [other[place].strip() for other in below if place < len(other)]
        numbers = [bool(numbers_in(each)) for each in column if each.lower() not in _MISSING]
        if cell.strip() and (any(map(str.isdigit, cell)) or not numbers or not all(numbers)):
            return False
    return True


def _regularity(text: str, separator: str) -> tuple[bool, int, int]:
    """How well a separator cuts the first lines: into several cells, as many in each line."""
    try:
        rows = list(islice(csv.reader(io.StringIO(text), delimiter=separator), 100))
    except csv.Error:
        rows = []
    widths = Counter(len(row) for row in rows if len(row) > 1)
    width, lines = max(widths.items(), key=lambda each: each[1], default=(1, 0))
    # In a file of one column, a comma is all that has to be quoted.
    return 2 * sum(widths.values()) > sum(map(bool, rows)) or separator == ",", lines, width


def _declared(reading: Reading) -> str:
    types = set(map(type, reading.values()))
    return "TEXT" if str in types else "REAL" if float in types else "INTEGER"


def _readings(columns: dict[str, Sequence[str]], separator: str) -> dict[str, Reading]:
    """A column that can be read in two ways follows the columns that can be read in only one."""
    options = {name: _options(set(cells)) for name, cells in columns.items()}
    certain = {way for found in options.values() if len(found) == 1 for way in found}
    if separator != ";" and "," not in certain:
        certain.add(".")  # Spreadsheets that write decimal commas separate cells with semicolons.
    readings = {}
    for name, found in options.items():
        ways = list(found) if len(found) == 1 else [way for way in found if way in certain]
        if len(ways) != 1:
            first, second = found.values()
            cell = next(cell for cell in columns[name] if first[cell] != second[cell])
            raise SemparseError(
                f"in the column {name!r}, {cell!r} could be {first[cell]} or {second[cell]}; "
                "write numbers as 1234.5 and dates as 2024-12-31"
            )
        readings[name] = found[ways[0]]
    return readings


def _options(cells: set[str]) -> dict[str, Reading]:
    """The different ways to read a column, each under its decimal mark or its order of day and month."""
    if all(map(_WHOLE.fullmatch, cells)) and cells:  # Keys, mostly: many distinct cells, and one reading.
        return {"plain": dict(zip(cells, map(int, cells), strict=True))}
    blank: Reading = {cell: None for cell in cells if len(cell) < 10 and cell.strip().lower() in _MISSING}
    present = [cell for cell in cells if cell not in blank]
    for ways, read in ((POINTS, read_number), (ORDERS, read_date)):
        found: dict[str, Reading] = {}
        for way in ways if present else ():
            try:
                reading = blank | {cell: read(cell.strip(), way) for cell in present}
            except ValueError:
                continue
            if reading in found.values():
                return {"plain": reading}
            found[way] = reading
        if found:
            return found
    return {"plain": {cell: cell.strip() or None for cell in cells}}
