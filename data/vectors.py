"""Word vectors in the text formats of GloVe and word2vec."""

import gzip
import os
import zlib
from collections.abc import Collection, Iterable

import numpy as np
from numpy.typing import NDArray

from ..grammar.errors import SemparseError
from ..grammar.syntax.tokens import normal
from .files import StrPath

COMMON_WORDS = 30_000
"""These files list the commonest words first. So many are kept, for text that training never saw."""
MAX_WIDTH = 4096


def read_vectors(path: StrPath, wanted: Collection[str]) -> tuple[list[str], NDArray[np.float32]]:
    """The common and the `wanted` words in normal spelling, and a row for each. The file may be gzipped."""
    name = os.fspath(path)
    opener = gzip.open if name.endswith(".gz") else open
    try:
        with opener(name, "rt", encoding="utf-8-sig", errors="replace", newline="\n") as lines:
            vectors = _select(lines, wanted, name)
    except (OSError, EOFError, zlib.error) as error:
        raise SemparseError(f"cannot be read: {getattr(error, 'strerror', None) or error}", name) from None
    if not vectors:
        raise SemparseError("there are no word vectors in this file", name)
    return list(vectors), np.stack(list(vectors.values()))


def _select(lines: Iterable[str], wanted: Collection[str], name: str) -> dict[str, NDArray[np.float32]]:
    vectors: dict[str, NDArray[np.float32]] = {}
    width = 0
    for number, line in enumerate(lines, 1):
        word = normal(line.partition(" ")[0])
        if not line.strip() or word in vectors or (len(vectors) >= COMMON_WORDS and word not in wanted):
            continue
        cells = line.rstrip().split(" ")[1:]
        if number == 1 and len(cells) == 1 and word.isdecimal() and cells[0].isdecimal():
            continue  # The header of word2vec: how many words, and how wide.
        width = width or len(cells)
        if len(cells) > width:
            continue  # An entry with spaces in it, which no word can match.
        try:
            vector = np.array(cells, np.float64)
            if not 0 < len(vector) == width <= MAX_WIDTH or not (np.abs(vector) < 1e15).all():
                raise ValueError
        except ValueError:
            raise SemparseError(
                f"expected a word and as many numbers as on the other lines (at most {MAX_WIDTH}), "
                "set apart by spaces; use the text format of GloVe or word2vec",
                name,
                number,
            ) from None
        vectors[word] = vector.astype(np.float32)
    return vectors
