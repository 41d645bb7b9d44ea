"""Parsers that answer questions from a user's tables."""

import os
from functools import partial

from .data.examples import Examples
from .data.files import StrPath, display_name, read_text
from .data.grammars import read_lexicon
from .data.tables import TableFiles
from .grammar.domains.tables.executor import QueryExecutor, TableExecutor
from .grammar.domains.tables.language import Language, derive_language
from .grammar.domains.tables.rules import crude_rules, terminal_of
from .grammar.errors import SemparseError
from .grammar.executor import Executor
from .grammar.grammar import Grammar
from .grammar.syntax.scanner import Computed
from .learn.linear import Linear
from .learn.parser import Parser
from .learn.reports import Progress

_NUMBERS = "start: number\n%import numbers.number\n"


def table_parser(path: StrPath, examples: Examples, lexicon: StrPath | None, progress: Progress) -> Parser:
    """An untrained parser whose grammar comes from the tables, and from what the answers show of them."""
    from .grammar.domains.tables.lexicon import grammar_entries, stated_thresholds
    from .grammar.syntax.desugar import load_rules
    from .learn.discovery import discover, remarks

    entries = [] if lexicon is None else read_lexicon(lexicon)
    files = connect_executor(executor := TableExecutor(), path)
    language = executor.language
    discover(executor, [(row.utterance, row.denotation) for row in examples.rows if row.denotation])
    for remark in remarks(executor):
        progress.note(remark)
    language.filters += stated_thresholds(language, entries)
    try:
        entries = [each for entry in entries for each in grammar_entries(entry, language, executor.operators)]
    except SemparseError as error:
        raise error.at(display_name(lexicon or "")) from None
    try:
        rules = crude_rules(language, executor.operators, load_rules(_NUMBERS, "tables", read_text))
    except SemparseError as error:
        raise error.at(files.name) from None
    parser = Parser(Linear.untrained(Grammar(rules._replace(entries=[*rules.entries, *entries]))))
    parser.attachments["tables"] = {"path": os.fspath(files.path), "language": vars(language)}
    _read_names_from(executor, parser)
    return parser


def attach_tables(parser: Parser, path: StrPath | None) -> None:
    """Connect a loaded model to its tables, or to others with the same schema."""
    if stored := parser.attachments.get("tables"):
        language = Language.from_json(stored["language"])
        files = connect_executor(
            executor := TableExecutor(), stored["path"] if path is None else path, language
        )
        stored["path"] = os.fspath(files.path)
        _read_names_from(executor, parser)
    else:
        connect_executor(parser.executor, path or "")


def connect_executor(
    executor: Executor | None, path: StrPath, language: Language | None = None
) -> TableFiles:
    """Give tables to an executor that is built on the query layer."""
    if not isinstance(executor, QueryExecutor):
        raise SemparseError(
            "--tables needs a model that was trained with it, or an --executor that is a QueryExecutor"
        )
    files = TableFiles(path)
    try:
        executor.connect(files, language or derive_language(files.current()))
    except SemparseError as error:
        raise error.at(files.name) from None
    return files


def _read_names_from(executor: TableExecutor, parser: Parser) -> None:
    parser.executor, scanner = executor, parser.grammar.scanner
    for kind in executor.language.kinds:
        (terminal,) = scanner.numbers[terminal_of(kind)].values()
        spans = partial(lambda kind, tokens: executor.names.spans(kind, tokens), kind)
        scanner.computed.append((terminal, Computed(lambda _: True, spans)))
