"""Answers as sets: read as people type them, and compared with a tolerance."""

import math
import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from ...digits import dates_in
from ...errors import SemparseError
from ...executor import Executor
from ...syntax.tokens import normal

_CURRENCY = re.compile(r"^[$€£¥] ?(?=[-\d])|(?<=\d) ?[$€£¥%]$")
_SEPARATORS = (r"\s*[;|]\s*", r",\s+|,(?!\d)")
_read = Executor().read


class Answer(NamedTuple):
    texts: frozenset[str]
    """In normal spelling."""
    numbers: tuple[float, ...]
    """Sorted."""

    @classmethod
    def of(cls, items: Iterable[object]) -> "Answer":
        found = {_canonical(item) if type(item) is str else item for item in items if item is not None}
        numbers = {item for item in found if isinstance(item, int | float) and abs(item) < 1e300}
        return cls(frozenset(map(str, found - numbers)), tuple(sorted(numbers)))

    @property
    def size(self) -> int:
        return len(self.texts) + len(self.numbers)

    def matches(self, expected: "Answer") -> bool:
        if self.texts != expected.texts or len(self.numbers) != len(expected.numbers):
            return False
        return all(map(close, self.numbers, expected.numbers))


@lru_cache(maxsize=1 << 16)
def _canonical(text: str) -> str | float:
    text = " ".join(normal(text).split())
    number = _read(_CURRENCY.sub("", text)) if re.fullmatch(r"\W{0,3}\d[\d,.e+-]*\W{0,2}", text) else None
    return number if type(number) in (int, float) else text  # type: ignore[return-value]


def close(value: float, expected: float) -> bool:
    """Equal to one part in a million or, if a fraction has three digits or more, when rounded as it is."""
    if value == expected or type(value) is type(expected) is int:
        return value == expected
    if math.isclose(value, expected, rel_tol=1e-6):
        return True
    if type(expected) is int or abs(value - expected) > 0.05001:
        return False
    _, digits, exponent = Decimal(repr(expected)).as_tuple()
    return len(digits) >= 3 and abs(value - expected) <= 0.5001 * 10.0 ** int(exponent)


def read_answer(cell: str, is_cell: Callable[[str], bool]) -> Answer:
    """JSON, one value, or a list with semicolons, bars or commas. `is_cell` tells a name that holds one."""
    value = _read(cell)
    if isinstance(value, list):
        return Answer.of(item if isinstance(item, str | int | float | None) else str(item) for item in value)
    text = value if isinstance(value, str) else cell
    if (dates := dates_in(text)) and not is_cell(text):  # A spreadsheet respells dates when it saves.
        if len(dates) > 1:
            raise SemparseError(f"the answer {text!r} could be {' or '.join(dates)}; write dates in that way")
        return Answer.of(dates)
    for separator in _SEPARATORS if isinstance(value, str) and not is_cell(text) else ():
        if len(parts := [part for part in re.split(separator, text) if part]) > 1:
            return Answer.of(parts)
    return Answer.of([value if type(value) in (int, float) else text])
