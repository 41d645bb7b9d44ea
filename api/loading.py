"""Open a model file, or a grammar as it stands."""

from importlib.util import find_spec
from typing import Any

from .data.files import StrPath
from .data.grammars import as_executor, find_executor, installed_executor, read_grammar, read_lexicon
from .grammar.errors import SemparseError
from .grammar.executor import Executor
from .grammar.grammar import Grammar
from .grammar.syntax.rules import Rules
from .learn.linear import Linear
from .learn.model import Model
from .learn.modelfile import reading_model
from .learn.parser import KIND, Parser
from .learn.reranking import Features, Reranker


def load(
    path: StrPath,
    *,
    executor: object = None,
    world: StrPath | None = None,
    tables: StrPath | None = None,
    features: Features | None = None,
) -> Model[Any]:
    """Open a model. The file never names code to run: pass your own executor or features again."""
    own, _ = named_executor(executor)
    with reading_model(path) as stored:
        if stored.kind == "neural":
            need_torch()
            from .learn.neural import restore

            return restore(stored)
        if stored.kind in ("seq2seq", "text"):
            need_torch()
            from .learn.neural.generation import restore_text_model, restore_translator

            return restore_translator(stored, own) if stored.kind == "seq2seq" else restore_text_model(stored)
        if stored.kind != KIND:
            raise SemparseError("this kind of model is unknown here; upgrade semparse")
        if "scorer" in stored.document:
            need_torch()
        parser = Parser.restore(stored)
        if reranker := stored.document["reranker"]:
            if features is None:
                raise SemparseError(
                    f"the model was trained with the features {reranker[0]!r}; name them again with --features"
                )
            parser.reranker = Reranker(
                reranker[0], features, {name: float(w) for name, w in reranker[1].items()}
            )
        if executor is None and parser.executor_name:
            parser.executor = installed_executor(parser.executor_name)
        parser.executor = own or parser.executor
        if tables is not None or "tables" in parser.attachments:
            from .tables import attach_tables

            attach_tables(parser, tables)
        if world is not None or "world" in parser.attachments:
            from .worlds import attach_world

            attach_world(parser, world)
    return parser


def load_grammar(
    grammar: StrPath, *, lexicon: StrPath | None = None, executor: object = None, world: StrPath | None = None
) -> Parser:
    """A parser with no training. `grammar` is a Lark file's path or a bundled name."""
    rules, bundled = read_grammar(grammar)
    if lexicon is not None:
        if not any(terminal.declared and name[0] != "<" for name, terminal in rules.terminals.items()):
            raise SemparseError(
                "the grammar has no terminal for a lexicon to fill; add and use one: %declare ENTITY"
            )
        rules = rules._replace(entries=[*rules.entries, *read_lexicon(lexicon)])
    return untrained_parser(rules, str(grammar), bundled if executor is None else executor, world)


def untrained_parser(rules: Rules, name: str, executor: object, world: StrPath | None) -> Parser:
    try:
        parser = Parser(Linear.untrained(Grammar(rules)))
    except SemparseError as error:
        raise error.at(name) from None
    parser.executor, parser.executor_name = named_executor(executor)
    if world is not None:
        from .worlds import attach_world

        attach_world(parser, world)
    return parser


def named_executor(source: object) -> tuple[Executor | None, str | None]:
    """An executor, and the name that the model file records for it."""
    if source is None:
        return None, None
    return (
        (find_executor(source), source) if isinstance(source, str) else (as_executor(source), "your executor")
    )


def need_torch() -> None:
    if find_spec("torch") is None:
        raise SemparseError("neural models need PyTorch; install it with: pip install 'torch>=2.13'")
