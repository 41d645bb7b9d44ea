"""Add a row to a file of examples, in the way that the file is written."""

import codecs
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..grammar.errors import SemparseError
from .examples import Examples, read_columns, read_examples
from .files import StrPath, decode

_LINE_END = re.compile(r"\r\n?|\n")


class ExampleFile:
    """A file as it is now. One that is missing or blank will get a header of `new_columns`."""

    def __init__(self, path: StrPath, usual: str, new_columns: Sequence[str]) -> None:
        self.name, self.content = os.fspath(path), file_bytes(path)
        self.text, self.codec = decode(self.content, self.name) if self.content else ("", "utf_8")
        self.examples = Examples(self.name, [])
        self.columns, self.separator = list(new_columns), "\t"
        if self.text.strip():
            sheet, self.columns = read_columns(path, None, usual)
            self.separator = sheet.separator
            self.examples = read_examples(path, None, usual) if sheet.rows else self.examples

    def with_row(self, cells: Mapping[str, str]) -> tuple[bytes, int]:
        """The file's bytes followed by a row, and that row's line. Cells with no column are left out."""
        row = [cells.get(column, "") for column in self.columns]
        if sum(map(bool, row)) < 2:
            wanted = " or ".join(name for name, cell in cells.items() if cell and name != "utterance")
            raise SemparseError(f"the file has no {wanted} column for this example; add one", self.name)
        ends = _LINE_END.findall(self.text)
        lines = [""] if self.text and not self.text.endswith(("\r", "\n")) else []
        lines += [self.line(each) for each in ([row] if self.text.strip() else [self.columns, row])]
        added = "".join(line + (ends[-1] if ends else "\n") for line in lines)
        return self.content + self.encoded(added), len(ends) + len(lines)

    def line(self, cells: Sequence[str]) -> str:
        def quoted(cell: str) -> str:
            needed = cell.startswith('"') if self.separator == "\t" else '"' in cell or self.separator in cell
            return '"' + cell.replace('"', '""') + '"' if needed else cell

        if any(re.search("[\t\r\n]", cell) for cell in cells):
            raise SemparseError("a cell cannot hold a tab or a line break", self.name)
        return self.separator.join(map(quoted, cells))

    def encoded(self, text: str) -> bytes:
        codec = self.codec
        if codec == "utf_16":  # Which would write a second byte-order mark.
            codec = "utf_16_be" if self.content.startswith(codecs.BOM_UTF16_BE) else "utf_16_le"
        try:
            return text.encode(codec)
        except UnicodeEncodeError as error:
            raise SemparseError(
                f"the file's encoding, {codec}, has no {text[error.start]!r}; save it as UTF-8", self.name
            ) from None


def file_bytes(path: StrPath) -> bytes:
    """Empty for a file that does not exist."""
    if os.path.exists(path) and not os.path.isfile(path):
        raise SemparseError("cannot be appended to: it is not a regular file", os.fspath(path))
    try:
        return Path(path).read_bytes()
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise SemparseError(f"cannot be read: {error.strerror}", os.fspath(path)) from None
