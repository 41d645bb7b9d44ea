"""Parsers that answer questions from a user's tables."""

import os
from functools import partial
from pathlib import Path

from .data.examples import Examples
from .data.files import StrPath, read_text
from .data.tables import TableFiles
from .grammar.domains.tables.executor import TableExecutor
from .grammar.domains.tables.language import Language, derive_language
from .grammar.domains.tables.rules import crude_rules, terminal_of
from .grammar.errors import SemparseError
from .grammar.grammar import Grammar
from .grammar.syntax.scanner import Computed
from .learn.linear import Linear
from .learn.parser import Parser

_NUMBERS = "start: number\n%import numbers.number\n"


def table_parser(path: StrPath, examples: Examples, lexicon: StrPath | None) -> Parser:
    """An untrained parser whose grammar comes from the tables, and from what the answers show of them."""
    from .grammar.syntax.desugar import load_rules
    from .learn.discovery import discover

    files = TableFiles(path)
    executor = TableExecutor(files, derive_language(files.current()))
    discover(executor, [(row.utterance, row.denotation) for row in examples.rows if row.denotation])
    try:
        rules = crude_rules(executor.language, executor.operators, load_rules(_NUMBERS, "tables", read_text))
    except SemparseError as error:
        raise error.at(files.name) from None
    parser = Parser(Linear.untrained(Grammar(rules)))
    parser.attachments["tables"] = {"path": os.fspath(files.path), "language": vars(executor.language)}
    _connect(parser, executor)
    return parser


def attach_tables(parser: Parser, path: StrPath | None) -> None:
    """Connect a loaded model to its tables, or to others with the same schema."""
    if not (stored := parser.attachments.get("tables")):
        raise SemparseError("this model was not trained on tables; leave out --tables, or train with it")
    files = TableFiles(Path(stored["path"]) if path is None else path)
    try:
        _connect(parser, TableExecutor(files, Language.from_json(stored["language"])))
    except SemparseError as error:
        raise error.at(files.name) from None
    stored["path"] = os.fspath(files.path)


def _connect(parser: Parser, executor: TableExecutor) -> None:
    parser.executor, scanner = executor, parser.grammar.scanner
    for kind in executor.language.kinds:
        (terminal,) = scanner.numbers[terminal_of(kind)].values()
        spans = partial(lambda kind, tokens: executor.names.spans(kind, tokens), kind)
        scanner.computed.append((terminal, Computed(lambda _: True, spans)))
