"""One CSV file as typed columns, however a spreadsheet saved it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime
from itertools import islice
from pathlib import Path
from typing import Any

from ...grammar.errors import SemparseError
from ...grammar.logic.terms import number
from ..files import read_text
from ..sheets import HEADER_WITHIN, SEPARATORS

SUFFIXES = (".csv", ".tsv")
_MISSING = {"", "-", "–", "—", "?", "na", "n/a", "#n/a", "null", "nan", "none", "#div/0!", "#value!"}
"""Cells that stand for no value in a column of numbers or dates."""
_DECORATION = re.compile(r"[$€£¥%+] ?| ?[$€£¥%]|(?<=\d)[ '’\xa0\u202f](?=\d{3}\b)|\xa0")
_NUMBERS = {
    point: re.compile(rf"-?(?:0|[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+|[1-9]\d{{0,17}}|(?=[{point}]\d))"
                      rf"(?:[{point}]\d+)?(?:[eE][-+]?\d\d?)?", re.ASCII)
    for point, group in (".,", ",.")
}  # fmt: skip
_DATE = re.compile(r"(\d{1,2}|\d{4})([/.-])(\d{1,2})\2(\d{4}|\d{1,2})(?:[ T]0?0:00(?::00)?)?", re.ASCII)
_TOTAL = re.compile(r"\s*(?:grand )?totals?:?\s[^a-z]*\d[^a-z]*$", re.IGNORECASE)
"""A last row that sums up the others, and would otherwise win every superlative."""

Reading = dict[str, Any]
"""From each distinct cell of a column to its value."""


def read_table(path: Path) -> tuple[dict[str, str], Iterator[tuple[Any, ...]]]:
    """Each column's name with its SQL type, and the rows. An empty cell is None."""
    text = read_text(path)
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
    columns: dict[str, Sequence[str]] = {}
    for place, header in enumerate(rows[first]):
        name = " ".join(header.split()) or f"column {place + 1}"
        cells = [row[place] if place < len(row) else "" for row in islice(rows, first + 1, None)]
        if name.lower() in map(str.lower, columns):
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
    blank: Reading = {cell: None for cell in cells if len(cell) < 10 and cell.strip().lower() in _MISSING}
    present = [cell for cell in cells if cell not in blank]
    for ways, read in ((".,", _number), (("day first", "month first"), _date)):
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


def _number(cell: str, point: str) -> int | float:
    """A code with a leading zero is no number."""
    if cell.isdigit() and cell.isascii() and cell[0] != "0" and len(cell) <= 18:
        return int(cell)
    cell = _DECORATION.sub("", cell).replace("−", "-")
    cell = f"-{cell[1:-1]}" if cell[:1] + cell[-1:] == "()" else cell
    if not _NUMBERS[point].fullmatch(cell):
        raise ValueError(cell)
    value = number(cell.replace(".,".replace(point, ""), "").replace(",", "."))
    return value if abs(value) < 2**63 else float(value)


def _date(cell: str, order: str) -> str:
    if match := _DATE.fullmatch(cell):
        first, second, third = int(match[1]), int(match[3]), int(match[4])
        if len(match[1]) == 4:
            return date(first, second, third).isoformat()
        if len(match[4]) == 4:
            day, month = (first, second) if order == "day first" or match[2] == "." else (second, first)
            return date(third, month, day).isoformat()
    for pattern in ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"):
        with suppress(ValueError):
            return datetime.strptime(" ".join(re.split(r"[-,. ]+", cell)), pattern).date().isoformat()
    raise ValueError(cell)
