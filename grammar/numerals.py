"""The exact arithmetic that the meanings of a computed category may use."""

import math
import re
import unicodedata
from fractions import Fraction

from .executor import Executor

COMPUTED = "@value"
MAX_EXPONENT = 300
MAX_BITS = 10_000
"""Of a power, which may be a power's base in turn."""


def _value(written: object) -> Fraction:
    """A number, or digits as people write them: 12,500 or 1.5e3 or ¾."""
    if isinstance(written, Fraction | int):
        return Fraction(written)
    text = unicodedata.normalize("NFKC", str(written)).replace("⁄", "/").replace(",", "")
    if re.search(r"[eE][-+]?\d{4}", text):
        raise OverflowError("the exponent is too large")
    return Fraction(text)


def _power(base: object, exponent: object) -> Fraction:
    bits = max(part.bit_length() for part in _value(base).as_integer_ratio())
    if abs(_value(exponent)) > min(MAX_EXPONENT, MAX_BITS // bits):
        raise OverflowError("the exponent is too large")
    return Fraction(_value(base) ** _value(exponent))


def _below(limit: object, part: object) -> Fraction:
    """`part`, which must be smaller than the limit: "two thousand five million" is no number."""
    if not 0 < _value(part) < _value(limit):
        raise ValueError("the parts of a number must get smaller")
    return _value(part)


NUMERALS = Executor(
    {
        COMPUTED: _value,
        "@add": lambda *terms: sum(map(_value, terms)),
        "@times": lambda *factors: math.prod(map(_value, factors)),
        "@divide": lambda top, bottom: _value(top) / _value(bottom),
        "@power": _power,
        "@below": _below,
        "@decimals": lambda *digits: Fraction("0." + "".join(str(int(digit)) for digit in digits)),
    }
)
