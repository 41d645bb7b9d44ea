"""Undo what spreadsheets and typing do to a file of examples, where only a whole column shows it."""

import math
import re
from collections import Counter

from ..grammar.digits import numbers_in
from ..grammar.syntax.tokens import normal
from .sheets import TOTAL

Records = list[tuple[int, dict[str, str]]]
"""Each row's line, and its cells by column name."""
_NUMERIC = ("denotation", "score")


def tidied(records: Records) -> Records:
    rows = [cells for _, cells in records]
    for column in _NUMERIC:
        _use_decimal_points(
            [row for row in rows if "," in row.get(column, "") or "." in row.get(column, "")], column
        )
    if rows and _sums_up(rows[-1], rows[:-1]):
        records, rows = records[:-1], rows[:-1]
    for column in ("label", "category"):
        _spell_alike([row for row in rows if column in row], column)
    return records


def _use_decimal_points(rows: list[dict[str, str]], column: str) -> None:
    """Beside `2,5`, the cell `1.200` is a whole number and `1,200` is not."""
    readings = {cell: numbers_in(cell) for cell in {row[column] for row in rows}}
    if {point for found in readings.values() if len(found) == 1 for point in found} == {","}:
        for row in rows:
            if len(found := readings[row[column]]) > 1 or (found and column == "score"):
                row[column] = str(found[","])


def _sums_up(last: dict[str, str], above: list[dict[str, str]]) -> bool:
    """Total may be an utterance, so its number must also be the sum of the column."""
    if len(above) < 2 or not re.fullmatch(TOTAL, last.get("utterance", ""), re.IGNORECASE):
        return False
    return any(
        math.isclose(_number(last[column]), sum(_number(row.get(column, "")) for row in above), rel_tol=1e-4)
        for column in last
        if numbers_in(last[column])
    )


def _number(cell: str) -> float:
    return next(iter(numbers_in(cell).values()), 0)


def _spell_alike(rows: list[dict[str, str]], column: str) -> None:
    """`Yes` and `yes.` take the commonest spelling. `A` and `a` stay apart, as a code's case may matter."""
    commonest: dict[str, str] = {}
    spellings = {
        cell: commonest.setdefault(key if len(key := normal(cell).rstrip(".")) > 1 else cell, cell)
        for cell, _ in Counter(row[column] for row in rows).most_common()
    }
    for row in rows:
        row[column] = spellings[row[column]]
