"""Words as the chart sees them."""

import re
import unicodedata
from functools import lru_cache

MAX_TOKENS = 400
MAX_CHARACTERS = 20_000

SOFT_MARKS = ".,;:!?'\"-…¿¡。、，；：！？．‘’‚“”„«»‹›「」『』´`‐‑‒–—―·।॥؟،؛"
"""Punctuation that is skipped, unless the grammar has it as a literal of its own."""

_UNSPACED = (  # Scripts written without spaces: each character is a token.
    r"\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u3005-\u3007\u3041-\u30ff"
    r"\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003134f"
)
_COMBINING = (  # Accents, vowel signs and joiners, which `\w` leaves out.
    r"\u0300-\u036f\u0483-\u0489\u0591-\u05c7\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed"
    r"\u0900-\u0963\u0970-\u0dff\u0f71-\u0fbc\u1ab0-\u1aff\u1dc0-\u1dff\u200c\u200d\ufe00-\ufe0f"
)
_ATTACHED = r"\u0e31\u0e34-\u0e3a\u0e47-\u0e4e\u3099\u309a\uff9e\uff9f\ufe00-\ufe0f"
_INVISIBLE = r"\x00-\x1f\xad\u200b-\u200f\u2060\ufeff"
_PLAIN = str.maketrans(
    dict.fromkeys("‘’‚´`", "'") | dict.fromkeys("“”„«»", '"') | dict.fromkeys("‐‑‒–—―−", "-")
)


@lru_cache(maxsize=1 << 16)
def normal(token: str) -> str:
    """One spelling for all that differ only in case or typography."""
    return unicodedata.normalize("NFKC", token.translate(_PLAIN)).casefold()


@lru_cache(maxsize=64)
def token_pattern(kept: frozenset[str] = frozenset()) -> re.Pattern[str]:
    """Matches each token, as typed. `kept` holds the soft marks that count as tokens, in normal spelling."""
    skipped = re.escape("".join(mark for mark in SOFT_MARKS if normal(mark) not in kept))
    sign = "" if "-" in kept else r"(?:(?<![\w-])[-−–])?"
    letter = rf"[^\W_{_UNSPACED}]"
    return re.compile(
        r"(?:[A-Za-z]\.){2,}"
        r"|[A-Za-z][A-Za-z0-9]*+(?![^\x00-\x7f])"  # The common case of the word below, which is slower.
        rf"|{sign}(?:\d+|(?<![\w.])(?=\.\d))(?:[.,:]\d+)*(?:[eE][-+]?\d+(?!\w))?"
        r"|-(?<!\S-)(?<!\d -)(?= +\.?\d)"  # In "to - 5", it may be a sign, which must not be lost unseen.
        rf"|{letter}(?:{letter}|[{_COMBINING}])*"
        rf"|[^\s{_INVISIBLE}{skipped}][{_ATTACHED}]*"
    )


def words(text: str, kept: frozenset[str] = frozenset()) -> tuple[str, ...]:
    """The tokens of a text, in normal spelling."""
    if text.isascii() and not kept:  # Much faster, for a large lexicon.
        return tuple(token_pattern(kept).findall(text.lower()))
    return tuple(map(normal, token_pattern(kept).findall(text)))


def marks(literal: str) -> frozenset[str]:
    """The soft marks that a grammar's literal asks to keep: those of a literal with no letter or digit."""
    if any(map(str.isalnum, literal)):
        return frozenset()
    return frozenset(normal(mark) for mark in literal if mark in SOFT_MARKS)
