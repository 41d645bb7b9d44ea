"""Read a world: a table in which each row is a fact."""

import re

from ..grammar.errors import SemparseError
from .files import StrPath
from .sheets import Row, named_cells, read_sheet

_HEADERS = ("predicate", "relation", "fact")
_PLACES = ("predicate", "first", "second", "third", "fourth", "fifth")
_CALL = re.compile(r"([^(),]+)\(([^()]*)\)\.?")


def read_facts(path: StrPath) -> list[list[str]]:
    """Each fact's predicate and arguments. A row is `like<TAB>john<TAB>mary`, or one cell `like(john, mary)`."""
    sheet = read_sheet(path, lambda names: names[0] in _HEADERS or _names_places(names), {})
    facts, has_columns = [], any(len(row.cells) > 1 for row in sheet.rows)
    for line, cells in sheet.rows:
        if cells[0].startswith("#"):
            continue
        if sheet.header and _names_places(sheet.header):
            named = named_cells(sheet, sheet.header, Row(line, cells))
            cells = [named.get(column, "") for column in _PLACES]
            while len(cells) > 1 and not cells[-1]:
                cells.pop()
        if call := _CALL.fullmatch(",".join(cells)):
            cells = [cell.strip() for cell in [call[1], *call[2].split(",")]]
        elif len(cells) == 1 and not sheet.header:
            cells = _split(cells[0], has_columns)
        if not all(any(map(str.isalnum, cell)) for cell in cells):
            raise SemparseError(
                "a cell of this fact has no name in it; fill it in or close the gap", sheet.name, line
            )
        if len(cells) == 1 and len(cells[0].split()) > 1:
            message = "this fact has no arguments; put a tab between the predicate and each of them"
            raise SemparseError(message, sheet.name, line)
        facts.append(cells)
    if not any(fact[1:] for fact in facts):
        raise SemparseError(
            "there are no facts; write one a line, such as: like<TAB>john<TAB>mary", sheet.name
        )
    return facts


def _names_places(header: list[str]) -> bool:
    """Such a header allows any order, and other columns."""
    return _PLACES[0] in header and _PLACES[1] in header


def _split(line: str, has_columns: bool) -> list[str]:
    """Facts differ in length, so a file with no header and no tabs shows no columns until it is cut here."""
    if has_columns:
        return [line]
    return (
        [cell.strip(' "') for cell in re.split("[,;|]", line)] if re.search("[,;|]", line) else line.split()
    )
