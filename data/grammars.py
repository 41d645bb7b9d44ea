"""Find grammars and executors by name or path, and read lexicons."""

import importlib
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType

from ..grammar import domains
from ..grammar.errors import SemparseError
from ..grammar.executor import Executor
from ..grammar.logic.reading import read_term
from ..grammar.syntax.rules import Entry, Rules, entry_label
from .files import StrPath, display_name, read_text
from .sheets import named_cells, read_sheet

ENTRY_POINTS = "semparse.executors"
MAX_GRAMMAR_BYTES = 4 << 20
_LEXICON_COLUMNS = ["phrase", "logical_form", "category"]
_LEXICON_SYNONYMS = dict.fromkeys(["form", "meaning", "logicalform", "lf"], "logical_form") | dict.fromkeys(
    ["word", "words", "name", "text", "utterance"], "phrase"
)


def grammar_path(name: StrPath) -> tuple[StrPath, str | None]:
    """Where a grammar is and, if it is a bundled one, the name of the executor that comes with it."""
    bundled = domains.bundled_grammars()
    if isinstance(name, str) and name in bundled and not os.path.isfile(name):
        return bundled[name], bundled[name].parent.name
    if name != "-" and not os.path.exists(name):
        raise SemparseError(
            f"there is no such file; the bundled grammars are {', '.join(bundled)}", os.fspath(name)
        )
    return name, None


def read_grammar_text(path: StrPath) -> str:
    return read_text(path, MAX_GRAMMAR_BYTES)


def read_grammar(name: StrPath) -> tuple[Rules, str | None]:
    """The rules in a file or a bundled grammar, and the name of the executor that comes with them."""
    from ..grammar.syntax.desugar import load_rules  # Only here is Lark needed, and it is slow to import.

    path, executor = grammar_path(name)
    return load_rules(read_grammar_text(path), display_name(path), read_grammar_text), executor


def read_lexicon(path: StrPath) -> list[Entry]:
    sheet = read_sheet(path, lambda names: len({*_LEXICON_COLUMNS} & {*names}) > 1, _LEXICON_SYNONYMS)
    if not sheet.rows:
        raise SemparseError("there are no phrases below the header", sheet.name)
    entries = []
    for row in sheet.rows:
        cells = named_cells(sheet, sheet.header or _LEXICON_COLUMNS, row)
        if "phrase" not in cells or "logical_form" not in cells:
            raise SemparseError(
                "a row needs a phrase and a logical_form, with a tab between", sheet.name, row.line
            )
        try:
            label = entry_label(read_term(cells["logical_form"]))
        except SemparseError as error:
            raise error.at(sheet.name, row.line) from None
        entries.append(
            Entry(cells["phrase"], cells["logical_form"], label, cells.get("category", "").strip("<>"))
        )
    return entries


def installed_executor(name: str) -> Executor | None:
    """A bundled executor or an installed entry point: all that a model file may ask for."""
    if name in {path.parent.name for path in domains.bundled_grammars().values()}:
        return as_executor(importlib.import_module(f"{domains.__name__}.{name}"))
    from importlib.metadata import entry_points

    return next((as_executor(point.load()) for point in entry_points(group=ENTRY_POINTS, name=name)), None)


def find_executor(name: str) -> Executor:
    """An installed executor, or `FILE.py` or `MODULE`, either with an optional `:ATTRIBUTE`."""
    return installed_executor(name) or as_executor(import_named(name))


def import_named(name: str) -> object:
    import runpy

    source, _, attribute = name.rpartition(":") if name.rpartition(":")[2].isidentifier() else ("", "", "")
    source, attribute = (source, attribute) if source else (name, "")
    try:
        if source.endswith(".py"):
            module = ModuleType(Path(source).stem)
            sys.path.append(str(Path(source).resolve().parent))
            vars(module).update(runpy.run_path(source, run_name=module.__name__))
        else:
            sys.path.append(os.getcwd())
            module = importlib.import_module(source)
        return getattr(module, attribute) if attribute else module
    except Exception as error:
        raise SemparseError(
            f"cannot be imported ({type(error).__name__}: {error}); name a FILE.py, a module or a bundled domain",
            name,
        ) from error


def as_executor(source: object) -> Executor:
    """From an executor, a dictionary of constants, or a module that has `executor` or just public functions."""
    if isinstance(source, ModuleType):
        public = {name: value for name, value in vars(source).items() if not name.startswith("_")}
        source = public.get("executor", public)
    if isinstance(source, type) and issubclass(source, Executor):
        source = source()
    if isinstance(source, Mapping):
        source = Executor(source)
    if not isinstance(source, Executor):
        raise SemparseError("an executor must be a semparse.Executor, a dictionary of functions or a module")
    return source
