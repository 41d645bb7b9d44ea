"""Numbers and dates as people and spreadsheets write them in a cell."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime

from .logic.terms import number

POINTS = ".,"
ORDERS = ("day first", "month first")
_UNIT = r"[$€£¥%]"
_DECORATED = re.compile(rf"(?:{_UNIT} ?)?([-+]?) ?(?:{_UNIT} ?)?([0-9.,][-+0-9.,eE '’]*?) ?{_UNIT}?(-?)")
_NUMBERS = {
    point: re.compile(rf"(?:0|[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|[1-9]\d{{0,17}}|(?=[{point}]\d))"
                      rf"(?:[{point}]\d+)?(?:[eE][-+]?\d\d?)?", re.ASCII)
    for point, group in (".,", ",.")
}  # fmt: skip
_DATE = re.compile(r"(\d{1,2}|\d{4})([/.-])(\d{1,2})\2(\d{4}|\d{1,2})(?:[ T]0?0:00(?::00)?)?", re.ASCII)
_WIDE = {wide: unicodedata.normalize("NFKC", chr(wide)) for wide in range(0xFF01, 0xFF20)}
_PLAIN = str.maketrans({"−": "-", "\xa0": " ", "\u202f": " ", "\u2009": " "}) | _WIDE
_LONGEST = 100


def read_number(cell: str, point: str) -> int | float:
    """`point` is the decimal mark. Raises ValueError for anything else, such as a code with a leading zero."""
    if cell.isdigit() and cell.isascii() and cell[0] != "0" and len(cell) <= 18:
        return int(cell)
    text = cell if cell.isascii() else cell.translate(_PLAIN)
    text = f"-{text[1:-1]}" if text[:1] + text[-1:] == "()" else text
    match = _DECORATED.fullmatch(text) if len(text) <= _LONGEST else None
    if not match or (match[1] and match[3]) or not _NUMBERS[point].fullmatch(match[2]):
        raise ValueError(cell)
    digits = re.sub(rf"[{POINTS.replace(point, '')} '’]", "", match[2]).replace(",", ".")
    value = number(match[1] + match[3] + digits)
    return value if abs(value) < 2**63 else float(value)


def numbers_in(cell: str) -> dict[str, int | float]:
    """The cell's value under each decimal mark that it can be read with."""
    found = {}
    for point in POINTS:
        with suppress(ValueError):
            found[point] = read_number(cell, point)
    return found


def read_date(cell: str, order: str) -> str:
    """As `2021-03-25`. `order` is one of ORDERS. Raises ValueError for anything but a date."""
    if match := _DATE.fullmatch(cell):
        first, second, third = int(match[1]), int(match[3]), int(match[4])
        if len(match[1]) == 4:
            return date(first, second, third).isoformat()
        if len(match[4]) == 4:
            day, month = (first, second) if order == "day first" or match[2] == "." else (second, first)
            return date(third, month, day).isoformat()
    for pattern in ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y") if cell[-4:].isdigit() else ():
        with suppress(ValueError):
            return datetime.strptime(" ".join(re.split(r"[-,. ]+", cell)), pattern).date().isoformat()
    raise ValueError(cell)


def dates_in(cell: str) -> list[str]:
    """The different dates that the cell could be."""
    found = set()
    for order in ORDERS:
        with suppress(ValueError):
            found.add(read_date(cell, order))
    return sorted(found)
