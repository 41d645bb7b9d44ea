"""Read a Lark file with Lark's own loader, keeping the `// =>` meanings that it would drop.

This is the only module that uses Lark's undocumented `load_grammar`. Before Lark sees a file, each alternative
that has a meaning gets one more item: a string literal that numbers its comment. Unlike an alias, that works in
`_rules`, survives `%import`, and keeps two alternatives with the same items apart.
"""

import re
from collections.abc import Callable, Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from lark import Token, Tree
from lark.exceptions import LarkError, VisitError
from lark.grammar import Symbol
from lark.lexer import PatternStr
from lark.load_grammar import PrepareLiterals, TerminalTreeToPattern, load_grammar
from lark.tree import Tree as AnyTree

from ..errors import SemparseError, caret
from ..logic.reading import read_meanings
from ..logic.terms import Term
from .declarations import Declaration, read_declarations
from .rules import Terminal

LIBRARY = Path(__file__).parent / "library"
MAX_BRACKETS = 50
MAX_PRODUCTIONS = 200_000
MAX_TERMINAL_USES = 20_000
_MARKER = "semparse meaning "
_LEXEME = re.compile(r'"(?:\\.|[^"\\\n])*+"i?|(?P<comment>(?://|#).*)|/(?:\\.|[^/\\\n])++/|->|[|:()\[\]{}]')
_TERMINAL = re.compile(r"^[ \t]*(?:%\w+ +)?(_?[A-Z]\w*+)[-+.\d \t]*:(.*(?:\n\s*\|.*)*+)", re.MULTILINE)
_PRIORITY = re.compile(r"\s//\s*([-+]\d{1,2}(?:\.\d+)?)$")
_MISTYPED = re.compile(r"(?://+|#)\s*(?:->|=\s+>|={1,3}>|>=|⇒|→|=(?![=\s]*$)(?!=))")


class Comment(NamedTuple):
    candidates: list[Term]
    path: str
    line: int
    text: str
    priority: float = 0
    """From a second comment after the meaning: `// => f($1)  // -2`."""


class Alternative(NamedTuple):
    items: tuple["Item", ...]
    alias: str | None = None
    comment: Comment | None = None


class Group(NamedTuple):
    alternatives: tuple[Alternative, ...]


class Repeat(NamedTuple):
    item: "Item"
    least: int
    most: int | None


class Template(NamedTuple):
    name: str
    args: tuple["Item", ...]


Item = str | Group | Repeat | Template
"""A `str` names a rule or a terminal. A terminal written in place is named by its spelling."""


class Definition(NamedTuple):
    parameters: tuple[str, ...]
    alternatives: tuple[Alternative, ...]
    inlined: bool
    """Whether it is a `?rule`."""
    keeps_tokens: bool
    priority: int


class LarkFile(NamedTuple):
    rules: Mapping[str, Definition]
    terminals: Mapping[str, Terminal]
    ignored: list[str]
    has_meanings: bool
    declarations: list[Declaration]


def read_lark(text: str, path: str, read_file: Callable[[Path], str]) -> LarkFile:
    comments: list[Comment] = []
    sources = {path: text}

    def load_import(folder: Any, name: str) -> tuple[str, str]:
        if not isinstance(folder, str | None):
            raise OSError("one of Lark's own grammars imports another")
        places = [Path(folder)] if folder is not None else [LIBRARY, Path(path).parent]
        for file in [place / name for place in places if (place / name).is_file()]:
            sources[str(file)] = read_file(file)
            return str(file), _mark(sources[str(file)], str(file), comments)
        raise FileNotFoundError(name)

    try:
        grammar, _ = load_grammar(_mark(text, path, comments), path, [load_import], False)  # type: ignore[no-untyped-call]
        converter = _Converter(comments)
        for name, (tree, _) in grammar.term_defs:
            converter.terminals[str(name)] = _terminal(tree) if tree else Terminal()
        rules = {
            str(name): Definition(
                tuple(parameters),
                converter.alternatives(tree),
                options.expand1,
                options.keep_all_tokens,
                options.priority or 0,
            )
            for name, parameters, tree, options in grammar.rule_defs
            if tree is not None
        }
    except (OSError, AssertionError) as error:
        missing = Path(getattr(error, "filename", None) or "").stem
        message = f"cannot find the imported grammar '{missing}'; put {missing}.lark beside this file"
        raise _placed(message, sources, path) from None
    except RecursionError:
        message = (
            "the grammar imports itself, or a terminal nests too deeply; look for a circle of %import lines"
        )
        raise SemparseError(message, path) from None
    except (OverflowError, ValueError) as error:
        raise SemparseError(f"a count, a range or a string is not valid: {error}", path) from None
    except (LarkError, re.error) as error:
        raise _explain(error.orig_exc if isinstance(error, VisitError) else error, sources, path) from None
    declarations = [each for file, source in sources.items() for each in read_declarations(source, file)]
    return LarkFile(rules, converter.terminals, list(map(str, grammar.ignore)), bool(comments), declarations)


def check_alternatives(count: int, path: str) -> None:
    if count > MAX_PRODUCTIONS:
        raise SemparseError(
            f"the grammar has more alternatives than the limit of {MAX_PRODUCTIONS:,}; put names in a lexicon",
            path,
        )


def _check_terminals(text: str, path: str) -> None:
    """Lark writes out each terminal that another names, so a few lines can spell a vast pattern."""
    code = _LEXEME.sub(lambda lexeme: lexeme[0] if lexeme[0] in "|:" else " ", text)
    uses = {name: re.findall(r"\w+", body) for name, body in _TERMINAL.findall(code)}
    sizes: dict[str, int] = {}

    def size(name: str) -> int:
        if name not in sizes:
            sizes[name] = 1  # A terminal that names itself is for Lark to refuse.
            sizes[name] += sum(map(size, uses.get(name, ())))
        return sizes[name]

    if sum(map(size, uses)) > MAX_TERMINAL_USES + len(uses):
        raise SemparseError(f"terminals expand to more others than the limit of {MAX_TERMINAL_USES:,}", path)


def _mark(text: str, path: str, comments: list[Comment]) -> str:
    check_alternatives(sum(lexeme[0] in "|:" for lexeme in _LEXEME.finditer(text)), path)
    _check_terminals(text, path)
    lines, depth, in_terminal = text.split("\n"), 0, False
    for number, line in enumerate(lines, 1):
        if opening := re.match(r"\s*(?:%(?:extend|override)\s+)?[?!_]*([A-Za-z%])", line):
            in_terminal = not opening[1].islower()
        ends, aliased, comment = [], False, None  # Where each alternative on this line ends.
        indent = len(line) - len(line.lstrip())
        for lexeme in _LEXEME.finditer(line):
            if lexeme["comment"]:
                comment = lexeme
            depth += (lexeme[0] in "([{") - (lexeme[0] in ")]}")
            if depth > MAX_BRACKETS:
                raise SemparseError(
                    f"brackets nest more deeply than the limit of {MAX_BRACKETS}", path, number
                )
            if depth <= 0 and (lexeme[0] in ("->", "|") or comment) and lexeme.start() > indent:
                ends += [] if aliased else [lexeme.start()]
                aliased = lexeme[0] == "->"
        code = _LEXEME.sub(lambda lexeme: " " * len(lexeme[0]), line)
        try:
            if "=>" in code:
                raise SemparseError("a meaning is a comment: write // =>" + caret(line, code.index("=>")))
            # Lark's own patterns take exponential time over the backslashes after a mark that is never closed.
            if (unclosed := re.search('["/]', code)) and line.count("\\", unclosed.start()) > 16:
                message = "this string or regex is not closed; close it on this line"
                raise SemparseError(message + caret(line, unclosed.start()))
            if comment and (arrow := re.match(r"//\s*=>", comment[0])):
                if in_terminal or not ends or depth > 0:
                    raise SemparseError(
                        "a meaning goes at the end of a line of a rule (with a lower-case name), outside "
                        "any brackets" + caret(line, comment.start())
                    )
                meaning, *score = _PRIORITY.split(comment[0][arrow.end() :].strip())
                priority = float(score[0]) if score else 0
                comments.append(Comment(read_meanings(meaning), path, number, line, priority))
                pieces = [line[start:end] for start, end in pairwise([0, *ends, len(line)])]
                lines[number - 1] = f' "{_MARKER}{len(comments) - 1}" '.join(pieces)
            elif comment and ends and _MISTYPED.match(comment[0]):
                raise SemparseError("a meaning starts with // =>" + caret(line, comment.start()))
        except SemparseError as error:
            raise error.at(path, number) from None
    return "\n".join(lines)


class _Converter:
    """From Lark's trees to our items."""

    def __init__(self, comments: list[Comment]) -> None:
        self.comments = comments
        self.terminals: dict[str, Terminal] = {}

    def alternatives(self, tree: Any) -> tuple[Alternative, ...]:
        if tree.data == "expansions":
            return tuple(found for child in tree.children for found in self.alternatives(child))
        if tree.data == "alias":
            return (self.alternatives(tree.children[0])[0]._replace(alias=tree.children[1].name),)
        items = [self.item(child) for child in tree.children]
        if items and isinstance(last := items[-1], str) and last.startswith(f'"{_MARKER}'):
            return (Alternative(tuple(items[:-1]), None, self.comments[int(last[len(_MARKER) + 1 : -1])]),)
        return (Alternative(tuple(items)),)

    def item(self, tree: Any) -> Item:
        if isinstance(tree, Symbol):
            return str(tree.name)
        first, *rest = tree.children
        if tree.data == "value":
            return self.item(first)
        if tree.data == "expansions":
            return Group(self.alternatives(tree))
        if tree.data == "maybe":
            return Repeat(self.item(first), 0, 1)
        if tree.data == "template_usage":
            return Template(str(first.name), tuple(map(self.item, rest)))
        if tree.data == "expr":
            if rest[0] == "~":
                return Repeat(self.item(first), int(rest[1]), int(rest[-1]))
            return Repeat(self.item(first), int(rest[0] == "+"), 1 if rest[0] == "?" else None)
        spelling = "..".join(tree.children)
        if _MARKER not in spelling:
            self.terminals[spelling] = _terminal(Tree("value", [tree]))
        return spelling


def _terminal(tree: AnyTree[Token]) -> Terminal:
    if phrases := _phrases(tree):
        return Terminal(phrases)
    pattern = (PrepareLiterals() * TerminalTreeToPattern()).transform(tree.__deepcopy__({}))  # type: ignore[no-untyped-call]
    re.compile(pattern.to_regexp())
    return Terminal(pattern=pattern.to_regexp())


def _phrases(tree: Any) -> list[str]:
    """The strings of a terminal that is only a choice of strings."""
    if tree.data == "literal":
        pattern = PrepareLiterals().literal(tree.children[0]).children[0]  # type: ignore[no-untyped-call]
        return [pattern.value] if isinstance(pattern, PatternStr) else []
    if tree.data == "expansions" or (tree.data in ("expansion", "value") and len(tree.children) == 1):
        choices = [_phrases(child) for child in tree.children]
        return [phrase for choice in choices for phrase in choice] if all(choices) else []
    return []


def _explain(error: Exception, sources: Mapping[str, str], path: str) -> SemparseError:
    """Lark's complaint, with the place in the file as the user wrote it."""
    message = str(error).split("\n")[0]
    if isinstance(error, re.error):
        return _placed(f"the regex '{error.pattern!s}' is not valid: {error.msg}", sources, path)
    if place := re.search(r",? at line (\d+),? col(?:umn)? (\d+)", message):
        # Lark does not always name the file, but it stops in the last one that it opened or in the first.
        name = next((name for name in reversed(list(sources)) if _has_syntax_error(sources[name])), path)
        lines = sources[name].split("\n")
        line = min(int(place[1]), len(lines))
        cause = re.sub(
            r"token token\('_nl'.*", "end of line (is a bracket open?)", message[: place.start()].lower()
        )
        cause = re.sub(r"token token\('\w+', (.*)\)", r"\1", cause) + "; see Lark's grammar syntax"
        return SemparseError(
            cause + caret(lines[line - 1], min(int(place[2]) - 1, len(lines[line - 1]))), name, line
        )
    remedy = "; define it, or correct the name" if "not defined" in message else ""
    remedy = "; join the definitions with |" if "more than once" in message else remedy
    return _placed(message + remedy, sources, path)


def _has_syntax_error(text: str) -> bool:
    from lark.load_grammar import _parse_grammar

    try:
        _parse_grammar(text, "")  # type: ignore[no-untyped-call]
    except LarkError:
        return True
    return False


def _placed(message: str, sources: Mapping[str, str], path: str) -> SemparseError:
    """An error at the first use (or second definition) of the name that the message quotes."""
    if quoted := re.search(r"'(.+?)'|defined: (\w+)", message):
        name = re.escape((quoted[1] or quoted[2]).split("__")[-1])
        twice = "more than once" in message
        pattern = re.compile(rf"^[\s?!]*{name}\s*[:.{{]" if twice else rf"(?<![\w\"]){name}(?![\w\"])")
        for file, text in sources.items():
            for number, line in list(enumerate(text.split("\n"), 1))[:: -1 if twice else 1]:
                if found := pattern.search(line.split("//")[0]):
                    return SemparseError(message + caret(line, found.start()), file, number)
    return SemparseError(message, path)
