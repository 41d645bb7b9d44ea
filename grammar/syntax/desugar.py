"""From a Lark file to plain productions: expand EBNF and templates, and give every alternative a meaning."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from ..errors import SemparseError, caret
from ..logic.meanings import check_meaning
from ..logic.printing import show
from ..logic.terms import LIST, App, Copy, Hole, Lam, Splice, Term, Text, subterms
from .larkfile import (
    Alternative,
    Comment,
    Definition,
    Group,
    Item,
    Repeat,
    Template,
    check_alternatives,
    read_lark,
)
from .rules import MAX_PRIORITY, START, TYPED, VALUE, Entry, Production, Rules, Terminal, entry_label
from .typecheck import typed
from .wordclasses import with_word_classes

MAX_TEMPLATE_USES = 5000
MAX_REPEAT = 100
MAX_ITEMS = 200
MANY_PHRASES = 64
_EMPTY = App(LIST, ())


def load_rules(text: str, path: str, read_file: Callable[[Path], str]) -> Rules:
    """The rules of a Lark file. `read_file` reads the files that it imports."""
    file = read_lark(text, path, read_file)
    if START not in file.rules:
        first = next(iter(file.rules), "sentence")
        raise SemparseError(f"there is no start rule; add a line such as: start: {first}", path)
    comments = [each.comment for rule in file.rules.values() for each in rule.alternatives]
    check_alternatives(sum(len(comment.candidates) if comment else 1 for comment in comments), path)
    terminals, entries = with_word_classes(file.terminals, file.declarations)
    expander = _Expander(file.rules, terminals, file.has_meanings, path)
    expander.entries += entries
    expander.category(START)
    while expander.pending:
        expander.define(*expander.pending.pop())
    if long := next((each for each in expander.productions if len(each.items) > MAX_ITEMS), None):
        message = f"an alternative has more items than the limit of {MAX_ITEMS}; use * or split it"
        raise SemparseError(message, long.path or path, long.line)
    used = {item for production in expander.productions for item in production.items} | set(file.ignored)
    terminals = {name: terminal for name, terminal in sorted(expander.terminals.items()) if name in used}
    # Sorted, so that the order of the file never decides a tie.
    productions = sorted(expander.productions, key=lambda p: (p.category, p.items, show(p.meaning)))
    rules = Rules(productions, terminals, expander.entries, file.ignored, text)
    types = [each for each in file.declarations if each.kind != "words"]
    return typed(rules, types) if types else rules


class _Expander:
    def __init__(
        self,
        definitions: Mapping[str, Definition],
        terminals: dict[str, Terminal],
        has_meanings: bool,
        path: str,
    ) -> None:
        self.definitions, self.terminals, self.has_meanings, self.path = (
            definitions,
            terminals,
            has_meanings,
            path,
        )
        self.productions: list[Production] = []
        self.entries: list[Entry] = []
        self.pending: list[tuple[str, Definition, Sequence[Item]]] = []
        self.named: set[str] = set()
        self.template_uses = 0

    def category(self, item: str | Template) -> str:
        name = _spell(item)
        if self.is_new(name):
            if len(name) > 1000:
                raise SemparseError(f"the template {name.split('{')[0]} expands without end", self.path)
            base, args = (item, ()) if isinstance(item, str) else item
            if base not in self.definitions or len(self.definitions[base].parameters) != len(args):
                raise SemparseError(f"{name} is not a rule that can be used here; define it", self.path)
            self.template_uses += bool(args)
            if self.template_uses > MAX_TEMPLATE_USES:
                raise SemparseError(
                    f"templates expand to more rules than the limit of {MAX_TEMPLATE_USES:,}", self.path
                )
            self.pending.append((name, self.definitions[base], args))
        return name

    def is_new(self, name: str) -> bool:
        check_alternatives(len(self.productions), self.path)
        new = name not in self.named
        self.named.add(name)
        return new

    def define(self, category: str, definition: Definition, args: Sequence[Item]) -> None:
        if abs(definition.priority) >= MAX_PRIORITY // 10:
            raise SemparseError(f"the priority of {category} has more digits than the limit of 8", self.path)
        scope = dict(zip(definition.parameters, args, strict=True))
        alternatives = [_substitute_all(alternative, scope) for alternative in definition.alternatives]
        for alternative in self.set_aside_names(category, alternatives):
            items, comment = alternative.items, alternative.comment
            candidates = comment.candidates if comment else [self.default(category, definition, alternative)]
            for position, candidate in enumerate(candidates, 1):
                name = category.split("{")[0]
                if isinstance(candidate, str | int | float | Text) and comment:
                    name += ":" + "_".join(show(candidate).split())
                elif len(candidates) > 1:
                    head = candidate.head if type(candidate) is App else None
                    name += f":{head}" if type(head) is str else f":#{position}"
                elif category == START and type(candidate) is Hole and len(items) == 1:
                    name = ""
                path, line = (comment.path, comment.line) if comment else (self.path, 0)
                priority = definition.priority + (comment.priority if comment else 0)
                details = Production(category, (), "", len(candidates), name, priority, path, line)
                self.add(details, items, self.checked(candidate, items, comment))

    def set_aside_names(self, category: str, alternatives: list[Alternative]) -> list[Alternative]:
        """Move lists of names out of the rules and into the lexicon, where their number costs nothing."""
        fixed = {}
        for position, (items, _, comment) in enumerate(alternatives):
            terminal = self.terminals.get(items[0]) if len(items) == 1 and isinstance(items[0], str) else None
            if (
                terminal
                and terminal.phrases
                and comment
                and len(comment.candidates) == 1
                and not comment.priority
            ):
                kinds = Counter(map(type, subterms(comment.candidates[0])))
                if not kinds.keys() & {Hole, Copy, Lam}:
                    fixed[position] = terminal.phrases, comment.candidates[0], Text in kinds
        moved = {at: entry for at, entry in fixed.items() if entry[2] or len(fixed) > MANY_PHRASES}
        if not moved:
            return alternatives
        name = f"<{category}>"
        self.terminals[name] = Terminal()
        for phrases, term, _ in moved.values():
            self.entries += [Entry(phrase, show(term), entry_label(term), name) for phrase in phrases]
        kept = [alternative for position, alternative in enumerate(alternatives) if position not in moved]
        return [*kept, Alternative((name,), None, Comment([Hole(0)], self.path, 0, ""))]

    def default(self, category: str, definition: Definition, alternative: Alternative) -> Term:
        """With no `=>`, the tree that Lark would build is the meaning."""
        items = alternative.items
        parts = self.parts(items, definition.keeps_tokens)
        if alternative.alias is None:
            passes = self.has_meanings or definition.inlined or category == START or category.startswith("_")
            if passes and len(parts) == 1 and type(parts[0]) is Hole:
                return parts[0]
            if category.startswith("_"):
                return App(LIST, parts)
        name = (alternative.alias or category.split("{")[0]).split("__")[-1]
        return App(name, parts) if parts else name

    def parts(self, items: Sequence[Item], keeps_tokens: bool = False) -> tuple[Term, ...]:
        return tuple(
            Splice(Hole(position)) if self.is_list(item) else Hole(position)
            for position, item in enumerate(items)
            if keeps_tokens or self.matters(item)
        )

    def matters(self, item: Item) -> bool:
        """Lark's convention: strings written in place and `_TERMINALS` are left out of a tree."""
        if isinstance(item, Repeat):
            return self.matters(item.item)
        if isinstance(item, Group):
            return any(self.parts(alternative.items) for alternative in item.alternatives)
        return not (isinstance(item, str) and item in self.terminals and item.startswith(('"', "_")))

    def is_list(self, item: Item) -> bool:
        if isinstance(item, Group):
            shapes = {tuple(map(type, self.parts(alternative.items))) for alternative in item.alternatives}
            return self.matters(item) and shapes != {(Hole,)}
        if isinstance(item, Repeat):
            return True
        name = item if isinstance(item, str) else item.name
        return name.startswith("_") and name in self.definitions and not self.has_meanings

    def wordy(self, item: Item) -> bool:
        """Whether an item holds nothing but plain terminals."""
        if isinstance(item, Repeat):
            return self.wordy(item.item)
        if isinstance(item, Group):
            return all(self.wordy(part) for alternative in item.alternatives for part in alternative.items)
        return isinstance(item, str) and item in self.terminals and not self.terminals[item].declared

    def checked(self, meaning: Term, items: Sequence[Item], comment: Comment | None) -> Term:
        """A written meaning in which an optional argument is spliced, so that an absent one leaves no gap."""
        if comment is None:
            return meaning

        def fail(child: int, message: str) -> SemparseError:
            column = max(comment.text.rfind(f"${child + 1}"), 0)
            return SemparseError(
                f"${child + 1} {message}{caret(comment.text, column)}", comment.path, comment.line
            )

        def visit(term: Term, is_argument: bool) -> Term:
            if isinstance(term, Hole | Copy) and term.child >= len(items):
                raise fail(term.child, f"does not exist: an alternative here has {len(items)} item(s)")
            if type(term) is Hole and isinstance(item := items[term.child], Repeat) and item.most == 1:
                if not is_argument:
                    raise fail(
                        term.child, "is optional, so it can only be an argument; write two alternatives"
                    )
                return Splice(term)
            if type(term) is Splice:
                inner = visit(term.items, True)
                return inner if type(inner) is Splice else Splice(inner)
            if type(term) is App:
                return App(visit(term.head, False), tuple(visit(arg, True) for arg in term.args))
            return Lam(visit(term.body, False)) if type(term) is Lam else term

        try:
            check_meaning(meaning := visit(meaning, False))
        except SemparseError as error:
            raise error.at(comment.path, comment.line) from None
        return meaning

    def add(self, details: Production, items: Sequence[Item], meaning: Term) -> None:
        """Add a production whose meaning numbers all of its items, as users do."""
        used = set(subterms(meaning))
        symbols: list[str] = []
        renumbered: dict[int, int] = {}
        for position, item in enumerate(items):
            if Copy(position) in used:
                if Hole(position) in used:
                    raise details.error(f"use either ${position + 1} or text(${position + 1}), not both")
                symbols.append(self.span(item, TYPED))
            elif self.wordy(item) and Hole(position) not in used:
                symbols.append(self.silent(item))
                continue
            else:
                symbols.append(self.valued(item))
            renumbered[position] = len(renumbered)
        self.productions.append(
            details._replace(items=tuple(symbols), meaning=_renumber(meaning, renumbered))
        )

    def span(self, item: Item, meaning: str) -> str:
        if self.is_new(name := f"({meaning} {_spell(item)})"):
            self.add(Production(name, (), ""), [item], meaning)
        return name

    def silent(self, item: Item) -> str:
        if isinstance(item, str):
            return item
        if self.is_new(name := f"(~{_spell(item)})"):
            if isinstance(item, Repeat):
                for before, again in self.repetitions(item):
                    symbols = (*map(self.silent, before), *([self.silent(item.item)] if again else []))
                    self.productions.append(Production(name, symbols, _EMPTY))
            else:
                assert isinstance(item, Group)
                for alternative in item.alternatives:
                    self.productions.append(
                        Production(name, tuple(map(self.silent, alternative.items)), _EMPTY)
                    )
        return name

    def valued(self, item: Item) -> str:
        if isinstance(item, str | Template):
            if self.wordy(item):
                return self.span(item, VALUE)
            return item if isinstance(item, str) and item in self.terminals else self.category(item)
        if isinstance(item, Group) and not self.matters(item):
            return self.span(item, VALUE)
        if self.is_new(name := f"({_spell(item)})"):
            details = Production(name, (), "")
            if isinstance(item, Group):
                for items, _, _ in item.alternatives:
                    parts = self.parts(items)
                    self.add(details, items, App(LIST, parts) if self.is_list(item) else parts[0])
                return name
            bodies: list[Sequence[Item]] = [[item.item]]
            if isinstance(item.item, Group) and self.matters(item):
                bodies = [alternative.items for alternative in item.item.alternatives]
            for before, again in self.repetitions(item):
                for body in bodies if again else [[]]:
                    items = (*before, *body)
                    self.add(details, items, App(LIST, self.parts(items, not self.matters(item))))
        return name

    def repetitions(self, repeat: Repeat) -> list[tuple[list[Item], bool]]:
        """Left-recursive alternatives: what comes first, and whether the item follows once more."""
        item, least, most = repeat
        if not 0 <= least <= (least if most is None else most) <= MAX_REPEAT:
            raise SemparseError(f"{_spell(repeat)}: the counts must rise, from 0 to {MAX_REPEAT}", self.path)
        found: list[tuple[list[Item], bool]] = [([], False)] if least == 0 else []
        if least <= 1 and most != 0:
            found.append(([], True))
        if most is None or most > 1:
            found.append(([Repeat(item, max(least - 1, 1), most and most - 1)], True))
        return found


def _spell(item: Item) -> str:
    if isinstance(item, Template):
        return f"{item.name}{{{','.join(map(_spell, item.args))}}}"
    if isinstance(item, Group):
        return f"({' | '.join(' '.join(map(_spell, each.items)) for each in item.alternatives)})"
    if isinstance(item, Repeat):
        mark = {(0, 1): "?", (0, None): "*", (1, None): "+"}.get(item[1:], f"~{item.least}..{item.most}")
        return _spell(item.item) + mark
    return item


def _substitute_all(alternative: Alternative, scope: Mapping[str, Item]) -> Alternative:
    return alternative._replace(items=tuple(_substitute(item, scope) for item in alternative.items))


def _substitute(item: Item, scope: Mapping[str, Item]) -> Item:
    if isinstance(item, Template):
        return Template(
            _spell(scope.get(item.name, item.name)), tuple(_substitute(a, scope) for a in item.args)
        )
    if isinstance(item, Group):
        return Group(tuple(_substitute_all(alternative, scope) for alternative in item.alternatives))
    if isinstance(item, Repeat):
        return item._replace(item=_substitute(item.item, scope))
    return scope.get(item, item)


def _renumber(term: Term, numbers: Mapping[int, int]) -> Term:
    if isinstance(term, Hole | Copy):
        return Hole(numbers[term.child])
    if type(term) is App:
        return App(_renumber(term.head, numbers), tuple(_renumber(arg, numbers) for arg in term.args))
    if type(term) is Splice:
        return Splice(_renumber(term.items, numbers))
    return Lam(_renumber(term.body, numbers)) if type(term) is Lam else term
