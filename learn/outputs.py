"""Check where a result will go before the work of making it is done."""

import os
from collections.abc import Callable
from pathlib import Path

from ..data.files import StrPath
from ..grammar.errors import SemparseError


def check_output(output: StrPath, kind: str, is_one: Callable[[Path], bool]) -> None:
    """Never write over a file of another kind."""
    path, name = Path(output), os.fspath(output)
    if name == "-":
        raise SemparseError(f"a {kind} cannot go to standard output; name a file")
    if not path.resolve().parent.is_dir():
        raise SemparseError("cannot be written: its folder does not exist", name)
    if path.exists() and not (path.is_file() and (path.stat().st_size == 0 or is_one(path))):
        raise SemparseError(f"this exists and is not a {kind}; choose another name, or remove it", name)
