"""Split categories by label and binarise, so that parent-child features become exact rule weights.

A production's *label* is its head constant, or the label of the child that supplies its head (`$2($1)` takes the
second child's). Each argument is routed through a *slot* symbol with one unary rule for each label that may fill
it. A repetition takes the label of its last item, so the same slots score neighbouring siblings.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from ..errors import SemparseError
from ..logic.meanings import SCOPE
from ..logic.printing import show
from ..logic.terms import LIST, MAX_DEPTH, App, Hole, Lam, Splice, Term, Text, Var, head_of, subterms
from .binary import NONE, Action, BinaryGrammar, Fact, Rule, Symbol
from .rules import START, TYPED, VALUE, Production, Rules, made_up, reachable

MAX_RULES = 1_000_000
MAX_DETOURS = 10_000
"""How often chains of unary rules from one category may pass a rule again."""
WORD, FILLER, COPY, NAME = "word", "filler", "copy", "name"
"""A token's role: a rule's own word, one of a repetition, part of a copied span, or part of a lexicon phrase."""
_LITERALS = {"string", "numeral", "constant"}


class Owner(NamedTuple):
    """Who scores the words that a rule, or a made-up category inside it, matches."""

    role: str
    label: str


class Way(NamedTuple):
    """One way to fill an item: a symbol, under the productions that only pass its meaning up."""

    label: str
    symbol: int
    passes: tuple[int, ...] = ()


class _Slot(NamedTuple):
    """Stands for a slot's rules until all are counted, so that too many are refused before any is made."""

    symbol: int
    ways: Sequence[Way]
    place: Fact | None


class Splitter:
    """Facts on the rules it makes: `("rule", production, label)`, `("child", parent, place, child)`,
    `("after", owner, previous, next)`, `("top", label)` and `("priority", number)`."""

    def __init__(self, rules: Rules, terminals: Mapping[str, Mapping[str, int]]) -> None:
        """`terminals` numbers each terminal by label: `""` for a plain one, or those of its lexicon entries."""
        self.source, self.terminals = rules, terminals
        self.productions: dict[str, list[int]] = {}
        for number, production in enumerate(rules.productions):
            self.productions.setdefault(production.category, []).append(number)
        self.spoken = [[item for item in p.items if not rules.silent(item)] for p in rules.productions]
        self.donors = [_donor(production) for production in rules.productions]
        self.cyclic = self.find_cyclic()
        self.labels = self.find_labels()
        _check_count(sum(len(self.labels_of(number)) for number in range(len(rules.productions))))
        _check_count(self.count_owned())
        parts = [part for production in rules.productions for part in subterms(production.meaning)]
        self.first_order = Lam not in map(type, parts) or not any(
            type(p) is App and type(p.head) is Hole for p in parts
        )
        self.constants = set() if Lam in map(type, parts) else {part for part in parts if type(part) is str}
        """The labels that can only belong to a meaning with that constant at its head."""
        self.constants -= (
            _LITERALS | {p.category for p in rules.productions if _is_anonymous(p.meaning)} | {"none"}
        )
        self.symbols: list[Symbol] = []
        self.rules: list[Rule | _Slot] = []
        self.slot_rules = self.visits = 0
        self.numbers: dict[Hashable, int] = {}
        self.known_ways: dict[tuple[str, Owner | None], list[Way]] = {}
        self.grouped: dict[tuple[str, Owner | None], dict[str, list[Way]]] = {}
        self.pending: list[tuple[int, int, str, Owner | None]] = []

    def split(self) -> BinaryGrammar:
        root, _ = self.symbol("root", Symbol(1))
        self.rules.append(_Slot(root, self.ways(START, None), ("top",)))
        while self.pending:
            self.binarise(*self.pending.pop())
            _check_count(len(self.rules) + self.slot_rules)
        rules: list[Rule] = []
        for each in self.rules:
            rules += self.filling(each) if isinstance(each, _Slot) else (each,)
        return BinaryGrammar(self.symbols, rules, root)

    def find_labels(self) -> dict[str, dict[str, None]]:
        labels = {name: dict.fromkeys(numbers) for name, numbers in self.terminals.items()}
        labels |= {category: {} for category in self.productions}
        self.labels, heirs = labels, defaultdict(list)
        for number, donor in enumerate(self.donors):
            if donor is not None:
                heirs[self.spoken[number][donor]].append(number)
        # Sweep the productions in order until nothing changes, visiting only those whose donor has grown.
        agenda = [(0, number) for number in range(len(self.donors))]
        waiting = set(range(len(self.donors)))
        while agenda:
            sweep, number = heappop(agenda)
            waiting.remove(number)
            category = self.source.productions[number].category
            size = len(labels[category])
            labels[category].update(dict.fromkeys(self.labels_of(number)))
            for heir in heirs[category] if len(labels[category]) > size else ():
                if heir not in waiting:
                    waiting.add(heir)
                    heappush(agenda, (sweep + (heir <= number), heir))
        return labels

    def labels_of(self, number: int) -> list[str]:
        if (donor := self.donors[number]) is not None:
            return list(self.labels.get(self.spoken[number][donor], ()))
        production = self.source.productions[number]
        if production.label:
            return [production.label]
        head = head_of(_body(production.meaning))
        if head in (TYPED, VALUE):
            return ["string" if head == TYPED else "numeral"]
        if _is_anonymous(production.meaning):
            return ["none" if made_up(production.category) else production.category]
        return [head if type(head) is str else show(head)]

    def count_owned(self) -> int:
        """At least this many rules are made for made-up categories, which are copied for each owner."""
        active = [(n, p) for n, p in enumerate(self.source.productions) if not _passes(p)]
        sizes: Counter[str] = Counter()
        for number, production in active:
            sizes[production.category] += len(self.labels_of(number)) * made_up(production.category)
        owned = {
            (item, _owner(production, label, None))
            for number, production in active
            if not made_up(production.category)
            for item in production.items
            if sizes[item]
            for label in self.labels_of(number)
        }
        return sum(sizes[item] for item, _ in owned)

    def find_cyclic(self) -> set[int]:
        """The productions that can lie over their own category within one span."""
        productions, nullable, size = self.source.productions, set[str](), -1
        while size != (size := len(nullable)):
            nullable.update(p.category for p in productions if nullable.issuperset(p.items))
        alone = []
        for production in productions:
            needed = [item for item in production.items if item not in nullable]
            alone.append(production.items if not needed else needed if len(needed) == 1 else [])
        edges = {
            name: {item for n in numbers for item in alone[n]} for name, numbers in self.productions.items()
        }
        below = {category: reachable(edges, [category]) for category in _over_cycles(edges)}
        return {n for n, p in enumerate(productions) if any(p.category in below.get(i, ()) for i in alone[n])}

    def symbol(self, key: Hashable, symbol: Symbol) -> tuple[int, bool]:
        """The number for a key, and whether it is new."""
        if new := key not in self.numbers:
            self.numbers[key] = len(self.symbols)
            self.symbols.append(symbol)
        return self.numbers[key], new

    def ways(self, item: str, owner: Owner | None, above: frozenset[str] = frozenset()) -> list[Way]:
        if item in self.terminals:
            return [Way(label, self.leaf(item, label, owner)) for label in self.terminals[item]]
        owner = owner if made_up(item) else None
        if not above and (item, owner) in self.known_ways:
            return self.known_ways[item, owner]
        found: dict[Way, None] = {}
        self.visits = self.visits + 1 if above else 0
        for number in self.productions.get(item, ()):
            production = self.source.productions[number]
            if _passes(production):
                if production.items[0] not in (path := above | {item}):
                    inner = self.ways(production.items[0], owner or Owner(WORD, item), path)
                    found |= {Way(label, symbol, (*passes, number)): None for label, symbol, passes in inner}
            else:
                found |= {
                    Way(label, self.node(number, label, owner)): None for label in self.labels_of(number)
                }
        if len(found) > MAX_RULES // 10 or self.visits > MAX_DETOURS + len(self.source.productions):
            raise SemparseError(f"too many chains of unary rules lead down from {item}; merge some of them")
        if not above:
            self.known_ways[item, owner] = list(found)
        return list(found)

    def ways_by_label(self, item: str, owner: Owner | None) -> dict[str, list[Way]]:
        if (item, owner) not in self.grouped:
            groups = self.grouped[item, owner] = {}
            for way in self.ways(item, owner):
                groups.setdefault(way.label, []).append(way)
        return self.grouped[item, owner]

    def leaf(self, terminal: str, label: str, owner: Owner | None) -> int:
        if label:
            head = None if label in _LITERALS else label
            symbol = Symbol(1, head, None, self.terminals[terminal][label], (NAME, head or terminal))
        else:
            symbol = Symbol(0, None, None, self.terminals[terminal][label], owner)
        return self.symbol(symbol, symbol)[0]

    def node(self, number: int, label: str, owner: Owner | None) -> int:
        production = self.source.productions[number]
        meaning, category = production.meaning, production.category
        head, edges = head_of(meaning), None
        if meaning == TYPED and owner:
            edges = owner.label
        elif type(meaning) is App and head != LIST and not made_up(category) and self.spoken[number]:
            only_copies = len(production.items) == 1 and production.items[0].startswith(f"({TYPED}")
            edges = None if only_copies or head == SCOPE else label
        certain = head if type(head) is str and not head.startswith("@") else None
        certain = label if type(head) is Hole and label in self.constants else certain
        symbol = Symbol(int(not self.source.silent(category)), certain, edges)
        parent, _ = self.symbol((category, label, owner, symbol), symbol)
        if (key := ("made", number, parent)) not in self.numbers:
            self.numbers[key] = parent
            self.pending.append((parent, number, label, owner))
        return parent

    def binarise(self, parent: int, number: int, label: str, owner: Owner | None) -> None:
        production, donor = self.source.productions[number], self.donors[number]
        owner = _owner(production, label, owner)
        places: dict[int, Fact] = {}
        facts = list(self.facts_of(number, label))
        if production.label:  # Where a rule has rival scopes, its children's labels may decide.
            rivals = range(len(self.spoken[number])) if production.rivals > 1 else ()
            places = {child: ("child", label, str(child + 1)) for child in rivals}
        elif head_of(production.meaning) != LIST:
            facts += self.nested_facts(number, label, _body(production.meaning), places)
        elif donor is not None and type(production.meaning) is App:
            facts.append(("child", owner.label, "any", label))
            if type(first := production.meaning.args[0]) is Splice and type(first.items) is Hole:
                places[first.items.child] = ("after", owner.label, label)
        children, spoken = [], 0
        for item in production.items:
            ways, place = self.ways(item, owner), None
            if not self.source.silent(item):
                if spoken == donor:
                    ways = self.ways_by_label(item, owner).get(label, [])
                else:
                    place = places.get(spoken)
                spoken += 1
            if len(ways) == 1 and not ways[0].passes:
                children.append(ways[0].symbol)
                facts += [(*place, ways[0].label)] if place else []
            else:
                children.append(self.slot(ways, place, int(not self.source.silent(item))))
        action = Action(completes=() if self.source.silent(production.category) else (number,))
        left, right = (
            (self.prefix(children[:-1]), children[-1]) if children[1:] else (*children, NONE, NONE)[:2]
        )
        self.rules.append(Rule(parent, left, right, action, tuple(facts), number in self.cyclic))

    def facts_of(self, number: int, label: str) -> Iterator[Fact]:
        production = self.source.productions[number]
        if not made_up(production.category):
            yield "rule", str(number), label
        if production.priority:
            yield "priority", str(production.priority)

    def nested_facts(self, number: int, label: str, term: Term, places: dict[int, Fact]) -> Iterator[Fact]:
        """Yield the parent-child pairs that a meaning fixes, and note in `places` where its holes are."""
        if type(term) is not App:
            return
        for position, arg in enumerate(term.args, 1):
            place, inner = ("child", label, str(position)), _body(arg)
            if type(inner) is Splice:
                place = ("child", label, "last")
                inner = next((part for part in subterms(inner) if type(part) is Hole), inner)
            if type(inner) is Hole:
                places.setdefault(inner.child, place)
            elif type(inner) is App and (head := self.fixed_head(number, inner.head)):
                yield *place, head
                yield from self.nested_facts(number, head, inner, places)

    def fixed_head(self, number: int, head: Term) -> str | None:
        if type(head) is Hole:
            labels = list(self.labels.get(self.spoken[number][head.child], ()))
            return labels[0] if len(labels) == 1 else self.spoken[number][head.child]
        return head if type(head) is str else None

    def slot(self, ways: Sequence[Way], place: Fact | None, values: int) -> int:
        slot, new = self.symbol((tuple(ways), place), Symbol(values))
        if new:
            self.rules.append(_Slot(slot, ways, place))
            self.slot_rules += len(ways) - 1
        return slot

    def filling(self, slot: _Slot) -> Iterator[Rule]:
        for way in slot.ways:
            facts = [each for number in way.passes for each in self.facts_of(number, "")]
            facts += [(*slot.place, way.label)] if slot.place else []
            yield Rule(slot.symbol, way.symbol, NONE, Action((), (), way.passes), tuple(facts))

    def prefix(self, children: Sequence[int]) -> int:
        """A symbol for a run of children, shared by all productions that start with it."""
        left = children[0]
        for right in children[1:]:
            both = Symbol(self.symbols[left].values + self.symbols[right].values)
            parent, new = self.symbol((left, right), both)
            if new:
                self.rules.append(Rule(parent, left, right))
            left = parent
        return left


def _check_count(rules: int) -> None:
    if rules > MAX_RULES:
        raise SemparseError(f"the grammar compiles to more than {MAX_RULES:,} rules; narrow its categories")


def _over_cycles(edges: Mapping[str, set[str]]) -> set[str]:
    """The categories that lead to a cycle: those that are left when the ends of chains are taken away in turn."""
    left = set(edges)
    for _ in range(MAX_DEPTH + 1):
        if not (ends := [category for category in left if left.isdisjoint(edges[category])]):
            return left
        left.difference_update(ends)
    raise SemparseError(f"a chain of unary rules is longer than the limit of {MAX_DEPTH}")


def _passes(production: Production) -> bool:
    """Whether it only hands up the meaning of its one item."""
    return len(production.items) == 1 and type(production.meaning) is Hole


def _body(meaning: Term) -> Term:
    return _body(meaning.body) if type(meaning) is Lam else meaning


def _is_anonymous(meaning: Term) -> bool:
    """Whether a meaning has no constant at its head, so that its category must serve as its label."""
    head = head_of(_body(meaning))
    return head == LIST or type(head) in (Var, Lam) or str(head).startswith("@")


def _donor(production: Production) -> int | None:
    """Which child gives the production its label, if one does."""
    part = _body(production.meaning)
    if type(part) is App and part.head == LIST and part.args:
        part = part.args[-1].items if type(part.args[-1]) is Splice else part.args[-1]
    head = head_of(part)
    return head.child if type(head) is Hole and not production.label else None


def _owner(production: Production, label: str, outer: Owner | None) -> Owner:
    if outer is None:
        fixed_text = type(production.meaning) is Text and production.rivals == 1
        return Owner(
            WORD, production.category if fixed_text or head_of(production.meaning) == LIST else label
        )
    if production.meaning in (TYPED, VALUE):
        return Owner(COPY, outer.label)
    repeats = production.category[-2] in "*+" and production.category.startswith("(~")
    return Owner(FILLER, outer.label) if repeats and outer.role == WORD else outer
