"""Standard input as batches of lines, without waiting for more than has arrived."""

import codecs
import io
import sys
from collections.abc import Iterator

CHUNK = 1 << 16
LONGEST_LINE = 1 << 17
"""The rest of a longer line is dropped as it arrives. What is kept is still past every model's limit."""


def line_batches() -> Iterator[list[str]]:
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder("utf-8-sig")("surrogateescape"), True)
    unfinished = ""
    while chunk := sys.stdin.buffer.read1(CHUNK):  # type: ignore[union-attr]
        *lines, unfinished = (unfinished + decoder.decode(chunk)).split("\n")
        unfinished = unfinished[:LONGEST_LINE]
        if lines:
            yield lines
    if unfinished := unfinished + decoder.decode(b"", final=True):
        yield unfinished.removesuffix("\n").split("\n")
