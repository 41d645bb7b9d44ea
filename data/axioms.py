"""Read and write lexical axioms: a table with the columns `relation`, `first` and `second`."""

from collections.abc import Iterable

from ..grammar.errors import SemparseError
from ..grammar.proof.axioms import CONVENTION, CONVENTIONS, EXCLUDES, IMPLIES, Axiom
from ..grammar.syntax.wordclasses import constant_for
from .files import StrPath, replacing
from .sheets import named_cells, read_sheet


def read_axioms(path: StrPath) -> list[Axiom]:
    sheet = read_sheet(path, lambda names: {"relation", "first"} <= set(names), {})
    axioms = []
    for row in sheet.rows:
        cells = named_cells(sheet, sheet.header or list(Axiom._fields), row)
        relation, first, second = (cells.get(column, "").lower() for column in Axiom._fields)
        if relation in (IMPLIES, EXCLUDES) and first and second:
            axioms.append(Axiom(relation, constant_for(first), constant_for(second)))
        elif relation == CONVENTION and first in CONVENTIONS:
            axioms.append(Axiom(relation, first))
        else:
            raise SemparseError(
                f"a row is {IMPLIES} or {EXCLUDES} and two words, or {CONVENTION} and one of "
                f"{', '.join(CONVENTIONS)}; put a tab between them",
                sheet.name,
                row.line,
            )
    return axioms


def write_axioms(path: StrPath, axioms: Iterable[Axiom]) -> None:
    with replacing(path) as file:
        file.write("".join("\t".join(row) + "\n" for row in [Axiom._fields, *sorted(axioms)]).encode())
