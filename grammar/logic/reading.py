"""Read terms. Call syntax `f(a, b)`, curried calls `f(a)(b)` and s-expressions `(f a b)` may be mixed."""

import math
import re

from ..errors import SemparseError, caret
from .reduction import normalize
from .terms import LIST, MAX_DEPTH, App, Copy, Hole, Lam, Splice, Term, Text, Var, number, too_deep

MAX_LENGTH = 100_000
"""Characters in a term or a tree."""
SYMBOL = r"""[^\s()\[\],'"`\\λ|][^\s()\[\],"`\\|]*"""
NUMERAL = re.compile(r"-?(?:0|[1-9][0-9]{0,999})(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,3})?")
_NAME = r"(?!-?[0-9])[^\s()\[\],.\\λ|'\"`]++"  # Not a number, or (lambda x 2.5) would bind x and 2.
_TOKEN = re.compile(
    rf"""\s*(?:
      (?P<binder>(?:[\\λ]\s*|lambda\s+)(?:(?P<names>{_NAME}(?:\s+{_NAME})*)\s*\.|(?P<name>{_NAME})))
    | (?P<string>'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[‘’][^‘’]*’|“[^“”]*”)
    | (?P<quoted>`(?:[^`\\]|\\.)+`)
    | (?P<symbol>{SYMBOL})
    | (?P<mark>.)
    | (?P<end>$))""",
    re.VERBOSE | re.DOTALL,
)
_PLAIN = r"'[^'\\]*'|(?!lambda)[A-Za-z_][A-Za-z0-9_]*"
_FLAT = re.compile(rf"(?!lambda)[A-Za-z_]\w*\((?:(?:{_PLAIN})(?:, ?(?!\))|(?=\))))+\)|'[^'\\]*'")
_PLAINS = re.compile(_PLAIN)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def read_term(text: str) -> Term:
    """The normal form of the term that the text spells."""
    # Most lines of a large lexicon are like city('erie', _), and need no reader.
    if len(text) <= MAX_LENGTH and _FLAT.fullmatch(text):
        head, _, rest = ("", "", text) if text[0] == "'" else text.partition("(")
        args = tuple([Text(arg[1:-1]) if arg[0] == "'" else arg for arg in _PLAINS.findall(rest)])
        return App(head, args) if head else args[0]
    reader = _Reader(text, in_rule=False)
    term = reader.term()
    reader.finish()
    return normalize(term)


def read_meanings(text: str) -> list[Term]:
    """The candidates that follow a rule's `=>`. They may hold `$n`, `text($n)` and `*$n`."""
    reader = _Reader(text, in_rule=True)
    candidates = [reader.term()]
    while reader.accept("|"):
        candidates.append(reader.term())
    reader.finish()
    together = normalize(App(LIST, tuple(candidates)))  # They share one limit on work.
    assert type(together) is App
    return list(dict.fromkeys(together.args))


def check_length(text: str, what: str) -> None:
    if len(text) > MAX_LENGTH:
        raise SemparseError(f"the {what} is longer than the limit of {MAX_LENGTH:,} characters")


class _Reader:
    def __init__(self, text: str, in_rule: bool) -> None:
        check_length(text, "form")
        self.text, self.in_rule = text, in_rule
        self.bound: list[str] = []
        self.depth = self.position = self.end = 0
        self.advance()

    def advance(self) -> None:
        match = _TOKEN.match(self.text, self.end)
        assert match and match.lastgroup
        self.match, self.kind, self.token = match, match.lastgroup, match[match.lastgroup]
        self.position = match.start(self.kind)
        self.adjacent, self.end = self.position == self.end, match.end()

    def accept(self, mark: str) -> bool:
        if found := self.token == mark:
            self.advance()
        return found

    def fail(self, message: str) -> SemparseError:
        return SemparseError(message + caret(self.text, self.position))

    def finish(self) -> None:
        if self.token == ")":
            raise self.fail("this bracket closes nothing; remove it")
        if self.kind != "end":
            raise self.fail("expected the end of the form; put text that has spaces in quotes")

    def close(self, mark: str) -> None:
        if not self.accept(mark):
            if self.kind == "end":
                raise self.fail(f"a bracket is not closed; add '{mark}'")
            raise self.fail(f"expected ',' or '{mark}'; put text that has spaces in quotes")

    def starts_term(self) -> bool:
        return self.kind != "end" and (self.kind != "mark" or self.token in "([")

    def term(self) -> Term:
        outer = self.depth
        self.deepen()
        term = self.abstraction() if self.kind == "binder" else self.primary()
        while self.token == "(" and self.adjacent and type(term) not in (int, float, Text):
            plain = term == "text" and self.in_rule and self.text[self.position - 1] != "`"
            self.deepen()
            self.advance()
            args = self.arguments(")")
            copied = args[0] if plain and len(args) == 1 else None
            term = Copy(copied.child) if type(copied) is Hole else App(term, args)
        self.depth = outer
        return term

    def deepen(self) -> None:
        self.depth += 1
        if self.depth > 2 * MAX_DEPTH:  # A call counts twice: once for itself, once for its argument.
            raise self.fail(too_deep(MAX_DEPTH).message)

    def abstraction(self) -> Term:
        names = (self.match["names"] or self.match["name"]).split()
        for _ in names:
            self.deepen()
        self.advance()
        self.bound += names
        body = self.term()
        for _ in names:
            self.bound.pop()
            body = Lam(body)
        return body

    def primary(self) -> Term:
        if not self.starts_term():
            quote = self.token and self.token in "'\"`"
            raise self.fail("this quote is not closed; close it" if quote else "expected a term here")
        kind, token = self.kind, self.token
        if kind == "symbol":
            term = self.symbol(token)
            self.advance()
            return term
        self.advance()
        if token == "[":
            return App(LIST, self.arguments("]"))
        if token == "(":
            return self.bracketed()
        content = re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])
        return Text(content) if kind == "string" else content

    def symbol(self, name: str) -> Term:
        if name in self.bound:
            return Var(self.bound[::-1].index(name))
        if NUMERAL.fullmatch(name) and math.isfinite(float(name[:300] if name.isdigit() else name)):
            return number(name)
        if self.in_rule and name.startswith("$"):
            if not re.fullmatch(r"\$[1-9][0-9]{0,3}", name):
                raise self.fail("the items of a rule are numbered $1, $2 and so on")
            return Hole(int(name[1:]) - 1)
        if self.in_rule and name.startswith(("*$", "*@")):
            raise self.fail("a splice belongs among the arguments of a call, as in f(*$1)")
        return name

    def bracketed(self) -> Term:
        first, rest = self.term(), []
        while self.starts_term():
            rest.append(self.argument())
        self.close(")")
        return App(first, tuple(rest)) if rest or type(first) is str else first

    def arguments(self, closer: str) -> tuple[Term, ...]:
        if self.accept(closer):
            return ()
        args = [self.argument()]
        if type(args[0]) is str and not any(map(str.isalnum, args[0])) and self.starts_term():
            # An operator's s-expression may share its brackets with a call: ¬(+ 3 1).
            while self.starts_term():
                args.append(self.argument())
            args = [App(args[0], tuple(args[1:]))]
        while self.accept(","):
            args.append(self.argument())
        self.close(closer)
        return tuple(args)

    def argument(self) -> Term:
        if self.in_rule and self.token.startswith(("*$", "*@")):
            self.token = self.token[1:]
            if self.token in self.bound:
                raise self.fail("a variable cannot be spliced; splice an item, as in f(*$1)")
            return Splice(self.term())
        return self.term()
