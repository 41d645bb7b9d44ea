"""Find all that is wrong with a grammar file in one run, although loading it stops at the first fault.

Each fault is patched over in a copy of the text, so that the loader can go on to the next.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from .errors import SemparseError
from .grammar import Grammar
from .syntax.declarations import Declaration, declared_name
from .syntax.desugar import load_rules
from .syntax.larkfile import read_lark
from .syntax.rules import START, Entry, Production, Rules, made_up, reachable
from .syntax.splitting import Splitter
from .syntax.typecheck import typed

WARNINGS = ("unused", "cyclic")
"""A grammar with only these kinds of problem loads, and parses as written."""
MOST_RETRIES = 50
_NOT_CODE = re.compile(r'"(?:\\.|[^"\\])*"i?|(?://|#).*|/(?:\\.|[^/\\])+/[a-z]*|->\s*\w+')
_NAME = re.compile(r"(?<![\w%])_*[A-Za-z]\w*")
_DEFINITION = re.compile(r"\s*(?:%(?:override|extend)\s+)?[?!]*(\w+)\s*(\{.*?\})?\s*(?:\.-?\d+)?\s*:")
_TYPING = re.compile(r"(?m)^[ \t]*//[ \t]*@(?:type|constant|shift)\b.*")


class Problem(NamedTuple):
    kind: str
    """`undefined`, `ill-typed`, `endless` or `invalid`; or one of `WARNINGS`."""
    name: str
    """The rule or terminal, where there is one."""
    message: str
    path: str
    line: int


class Checked(NamedTuple):
    problems: Sequence[Problem]
    complete: bool
    """False if a fault could not be patched over, so that there may be more."""
    rules: int
    terminals: int

    @property
    def usable(self) -> bool:
        return all(problem.kind in WARNINGS for problem in self.problems)

    def as_dict(self) -> dict[str, object]:
        return self._asdict() | {
            "problems": [each._asdict() for each in self.problems],
            "usable": self.usable,
        }


def check_grammar(text: str, path: str, read_file: Callable[[Path], str]) -> Checked:
    source = _Source(text, path)
    problems, stubs = source.undefined()
    problems += source.unused()
    lines, loaded = [*text.split("\n"), *stubs], None
    for _ in range(MOST_RETRIES):
        try:
            file = read_lark(patched := "\n".join(lines) + "\n", path, read_file)
            loaded = (
                file,
                load_rules(_TYPING.sub("", patched), path, lambda at: _TYPING.sub("", read_file(at))),
            )
            break
        except SemparseError as error:
            problem = source.problem("invalid", error)
            if problem[3:] in [each[3:] for each in problems if each.kind == "invalid"]:
                break
            problems.append(problem)
            if problem.path != path or not 0 < problem.line <= len(lines):
                break
            lines[problem.line - 1] = _without_meaning(lines[problem.line - 1])
    if loaded:
        file, rules = loaded
        problems += [*source.cyclic(rules), *source.endless(rules)]
        problems += source.ill_typed(rules, [each for each in file.declarations if each.kind != "words"])
        if all(problem.kind in WARNINGS for problem in problems):
            problems += source.uncompiled(text, read_file)
    problems = sorted(dict.fromkeys(problems), key=lambda each: (each.path != path, each.path, each.line))
    rule_count = sum(not name.isupper() for name in source.defined)
    return Checked(problems, loaded is not None, rule_count, len(source.defined) - rule_count)


def _without_meaning(line: str) -> str:
    """The line with a meaning that fits any type in place of its comment."""
    comment = next((found for found in _NOT_CODE.finditer(line) if found[0].startswith(("//", "#"))), None)
    code = re.sub(r"=>.*", "", line) if comment is None else line[: comment.start()]
    return f"{code} // => @value(0)" if code.strip() and code != line else code


class _Source:
    """Where each name is defined and used. Lark's loader keeps no line numbers."""

    def __init__(self, text: str, path: str) -> None:
        self.path = path
        self.defined: dict[str, int] = {}
        self.imported: set[str] = set()
        self.uses: list[tuple[str, str, int, int]] = []
        """(user, name, line, number of template arguments)"""
        self.owners: dict[int, str] = {}
        owner, parameters = "", list[str]()
        for number, line in enumerate(text.split("\n"), 1):
            if re.match(r"\s*%import\b", line):
                self.imported.update(_NAME.findall(line))
                continue
            code = _NOT_CODE.sub(" ", line).partition("=>")[0]
            if re.match(r"\s*%declare\b", code):
                self.defined |= dict.fromkeys(_NAME.findall(code), number)
                continue
            if head := _DEFINITION.match(code):
                owner, parameters, code = head[1], _NAME.findall(head[2] or ""), code[head.end() :]
                self.defined.setdefault(owner, number)
            elif code.lstrip().startswith("%"):
                owner, parameters = "%ignore", []
            elif not code.lstrip().startswith("|"):
                continue  # Nothing, or a syntax error for Lark to report.
            self.owners[number] = owner
            for use in _NAME.finditer(code):
                if use[0] not in parameters:
                    self.uses.append((owner, use[0], number, _arguments(code[use.end() :])))

    def problem(self, kind: str, error: SemparseError) -> Problem:
        path, line = error.path or self.path, error.line or 0
        return Problem(
            kind, self.owners.get(line, "") if path == self.path else "", error.message, path, line
        )

    def undefined(self) -> tuple[list[Problem], list[str]]:
        """The problems, and a definition to stand in for each name."""
        problems, stubs, known = [], {}, sorted({*self.defined, *self.imported})
        for user, name, line, arguments in self.uses:
            if name not in self.defined and name not in self.imported:
                near = get_close_matches(name, known, 1, 0.75)
                remedy = f"did you mean {near[0]}?" if near else "define it, or correct the name"
                problems.append(
                    Problem(
                        "undefined",
                        name,
                        f"{user} uses {name}, which is not defined; {remedy}",
                        self.path,
                        line,
                    )
                )
                parameters = f"{{{', '.join(f'stub{n}' for n in range(arguments))}}}" * bool(arguments)
                stubs[name] = f'{name}{parameters}: "stub"' + " // => @value(0)" * (not name.isupper())
        if START not in self.defined and START not in self.imported and self.defined:
            first = next(iter(self.defined))
            message = f"there is no start rule; add a line such as: start: {first}"
            problems.append(Problem("undefined", START, message, self.path, 0))
            stubs[START] = f"{START}: {first}"
        return problems, list(stubs.values())

    def unused(self) -> Iterator[Problem]:
        edges: dict[str, list[str]] = {}
        for user, name, *_ in self.uses:
            edges.setdefault(user, []).append(name)
        used = reachable(
            edges,
            [START if START in self.defined else next(iter(self.defined), ""), "%ignore", *self.imported],
        )
        for name, line in self.defined.items():
            if name not in used:
                yield Problem(
                    "unused",
                    name,
                    f"nothing leads from start to {name}; use it, or remove it",
                    self.path,
                    line,
                )

    def place(self, production: Production) -> tuple[str, int]:
        """Only an alternative with a meaning knows its own line."""
        name, wanted = declared_name(production.category), set(map(declared_name, production.items))
        lines = [line for user, used, line, _ in self.uses if user == name and used in wanted]
        return production.path or self.path, production.line or min(lines, default=self.defined.get(name, 0))

    def cyclic(self, rules: Rules) -> Iterator[Problem]:
        terminals = {name: {"": number} for number, name in enumerate(rules.terminals)}
        for number in sorted(Splitter(rules, terminals).cyclic):
            if not made_up((production := rules.productions[number]).category):
                name = declared_name(production.category)
                message = (
                    f"{name} can lead back to itself without using a word; at most two such steps will stack"
                )
                yield Problem("cyclic", name, message, *self.place(production))

    def endless(self, rules: Rules) -> Iterator[Problem]:
        ending, size = set(rules.terminals), -1
        while size != (size := len(ending)):
            ending.update(p.category for p in rules.productions if ending.issuperset(p.items))
        edges: dict[str, set[str]] = {}
        for production in rules.productions:
            if production.category not in ending:
                edges.setdefault(production.category, set()).update(set(production.items) - ending)
        for category, below in edges.items():
            if not made_up(category) and category in reachable(edges, below):
                name = declared_name(category)
                message = (
                    f"every alternative of {name} leads back to it, so it matches nothing; add one that ends"
                )
                yield Problem("endless", name, message, self.path, self.defined.get(name, 0))

    def ill_typed(self, rules: Rules, declarations: list[Declaration]) -> Iterator[Problem]:
        placed = [p._replace(line=self.place(p)[1], path=self.place(p)[0]) for p in rules.productions]
        while declarations:
            try:
                typed(rules._replace(productions=placed), declarations)
                return
            except SemparseError as error:
                yield self.problem("ill-typed", error)
                size, place = len(placed) + len(declarations), (error.path, error.line)
                placed = [each for each in placed if (each.path, each.line) != place]
                declarations = [each for each in declarations if (each.path, each.line) != place]
                if size == len(placed) + len(declarations):
                    return

    def uncompiled(self, text: str, read_file: Callable[[Path], str]) -> Iterator[Problem]:
        """What only the compiler finds. Declared terminals get a phrase, as a lexicon would give them."""
        try:
            rules = load_rules(text, self.path, read_file)
            empty = [name for name, terminal in rules.terminals.items() if terminal == ((), None, None)]
            entries = [Entry("stub", "stub", "constant", name) for name in empty]
            Grammar(rules._replace(entries=[*rules.entries, *entries]))
        except SemparseError as error:
            yield self.problem("invalid", error)


def _arguments(code: str) -> int:
    """How many template arguments this text starts with."""
    depth, count = 0, 0
    for character in code.lstrip():
        depth += (character == "{") - (character == "}")
        if depth <= 0:
            break
        count += depth == 1 and character in "{,"
    return count
