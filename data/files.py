"""Whole files in and out."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ..grammar.errors import SemparseError

StrPath = str | os.PathLike[str]
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def display_name(path: StrPath) -> str:
    return "standard input" if path == "-" else os.fspath(path)


def read_text(path: StrPath) -> str:
    """The text of a file (or of standard input, for `-`), with `\\n` line ends."""
    from charset_normalizer import from_bytes

    try:
        raw = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    except OSError as error:
        raise SemparseError(f"cannot be read: {error.strerror}", display_name(path)) from None
    # The order of ENCODINGS decides, and not the library's guess at what looks like language.
    matches = from_bytes(raw, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda each: ENCODINGS.index(each.encoding), default=None)
    if match is None or "\0" in str(match):
        raise SemparseError("this is not a text file; save it as UTF-8 text", display_name(path))
    return str(match).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """Write a file atomically: whatever goes wrong, an earlier file of that name stays whole."""
    target = Path(path).resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        if target.exists() and not target.is_file():
            raise SemparseError("cannot be written: it is not a regular file", os.fspath(path))
        with draft.open("wb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise SemparseError(f"cannot be written: {error.strerror}", os.fspath(path)) from None
    finally:
        draft.unlink(missing_ok=True)
