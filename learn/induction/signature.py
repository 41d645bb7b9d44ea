"""Infer what each predicate takes: its frames, the types of its arguments, and the order to write them in."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations, permutations
from typing import NamedTuple

from ...grammar.logic.meanings import GROUPED, SORTED, arrange, kind_of
from ...grammar.logic.printing import show
from ...grammar.logic.terms import App, Hole, Lam, Term, Text
from .grounding import ROOT, Kind, Node, Pair

Slot = tuple[str, int]
ANY_POSITION = -1
"""The position of every argument of a predicate that takes any number."""
WELL_SAMPLED = 0.01
"""If no more than this share of cases are the only one of their kind, new kinds are not expected (Good-Turing)."""
COMMON = 5


class Frame(NamedTuple):
    """One way to say a call."""

    template: Term
    arguments: tuple[Slot | str, ...]
    """What fills each hole: a slot's type, or one label."""
    order: tuple[int, ...]
    """The holes in the order that they are said."""


@dataclass
class Predicate:
    uses: int = 0
    anchored: int = 0
    """How many uses have a word of their own."""
    frames: dict[Frame, Counter[int]] = field(default_factory=dict)
    """For each frame, how many arguments were said before the predicate's word."""
    listed: App | None = None
    """If it takes any number of arguments: the list `$1` as it is to be written."""
    bare: bool = False
    """Whether that number may be none."""


@dataclass
class Filling:
    """What a slot takes."""

    labels: Counter[str] = field(default_factory=Counter)
    """Predicates, and heads of lexicon entries."""
    literals: Counter[Kind] = field(default_factory=Counter)
    listed: set[str] = field(default_factory=set)
    """The kinds of literal that come from the user's lexicon."""
    phrases: dict[str, Counter[Term]] = field(default_factory=dict)
    copied: Counter[tuple[str, ...]] = field(default_factory=Counter)
    allowed: list[str] = field(default_factory=list)
    """`labels`, and the others of their type."""


@dataclass
class Signature:
    predicates: dict[str, Predicate]
    slots: dict[Slot, Filling]
    named: set[str]
    """The heads of the lexicon entries that occur."""
    wrapper: str | None
    """A predicate that every form is wrapped in, such as `answer`."""


def infer_signature(pairs: Sequence[Pair]) -> Signature:
    calls: dict[str, list[Node]] = defaultdict(list)
    for node in (node for pair in pairs for node in pair.nodes if node.kind is Kind.CALL):
        calls[node.label].append(node)
    variadic = {
        label for label, nodes in calls.items() if len({_arity(node.term) for node in nodes} - {-1}) > 1
    }
    _fold_unsaid(pairs, variadic)
    wrapper = _unwrap(pairs, calls)
    live = {node for pair in pairs for node in pair.root.walk()}
    predicates = {}
    for label, nodes in sorted(calls.items()):
        if nodes := [node for node in nodes if node in live]:
            predicates[label] = _predicate(nodes, label in variadic)
    slots: dict[Slot, Filling] = defaultdict(Filling)
    named = set()
    for pair in pairs:
        for node in pair.root.walk():
            _fill(slots[node.slot], node, pair)
            if node.kind is Kind.NAME and type(node.term) is App:
                named.add(node.label)
    _share_frames(predicates, slots)
    _infer_types(slots)
    return Signature(predicates, dict(slots), named, wrapper)


def _arity(term: Term) -> int:
    return len(term.args) if type(term) is App else -1


def _fold_unsaid(pairs: Sequence[Pair], variadic: set[str]) -> None:
    """Move constants that have no word into their parent's meaning: `all` in `state(all)`."""
    leaves = [
        n for pair in pairs for n in pair.nodes if n.kind in (Kind.CALL, Kind.PHRASE) and not n.children
    ]
    uses, said = Counter(node.term for node in leaves), Counter(node.term for node in leaves if node.span)

    def unsaid(node: Node) -> bool:
        if node.children or node.kind not in (Kind.CALL, Kind.PHRASE) or type(node.term) is App:
            return False
        if uses[node.term] < COMMON and node.kind is Kind.CALL:
            return False
        return node.span is None or (node.kind is Kind.CALL and said[node.term] < 0.3 * uses[node.term])

    for node in (node for pair in pairs for node in pair.nodes if node.label not in variadic):
        if any(map(unsaid, node.children)):
            kept = [child for child in node.children if not unsaid(child)]
            node.template = substituted(
                node.template, [c.term if unsaid(c) else Hole(kept.index(c)) for c in node.children]
            )
            node.children = kept


def substituted(template: Term, values: Sequence[Term]) -> Term:
    if type(template) is App:
        return App(template.head, tuple(substituted(arg, values) for arg in template.args))
    if type(template) is Lam:
        return Lam(substituted(template.body, values))
    return values[template.child] if type(template) is Hole else template


def _unwrap(pairs: Sequence[Pair], calls: dict[str, list[Node]]) -> str | None:
    label = pairs[0].root.label
    if len(calls.get(label, ())) != len(pairs) or any(
        p.root.template != App(label, (Hole(0),)) for p in pairs
    ):
        return None
    if any(pair.root.children[0].kind is not Kind.CALL for pair in pairs[:1]):
        return None
    for pair in pairs:
        pair.root = pair.root.children[0]
        pair.root.slot = ROOT
    return label


def _predicate(nodes: Sequence[Node], variadic: bool) -> Predicate:
    predicate = Predicate(len(nodes), sum(node.span is not None for node in nodes))
    if variadic:
        shapes = Counter(_frame(node, by_label=True) for node in nodes)
        if len(nodes) < 2 / WELL_SAMPLED or not _well_sampled(shapes) or len(shapes) > 100:
            plain = [node for node in nodes if _is_plain(node)]
            predicate.listed, predicate.bare = _listing(plain), any(not node.children for node in plain)
            for child in (child for node in plain for child in node.children):
                child.slot = child.slot[0], ANY_POSITION
            nodes = [node for node in nodes if not _is_plain(node)]
    for node in nodes:
        befores = predicate.frames.setdefault(_frame(node, by_label=variadic), Counter())
        befores[
            sum(min(child.places(), default=-1) < node.span[0] for child in node.children)
            if node.span
            else -1
        ] += 1
    for frame in list(predicate.frames):
        if (
            len(frame.order) == 2 and predicate.uses < 50 and not variadic
        ):  # Too few to have shown both orders.
            for order in permutations(frame.order):
                predicate.frames.setdefault(frame._replace(order=order), Counter())
    return predicate


def _is_plain(node: Node) -> bool:
    return node.template == App(node.label, tuple(map(Hole, range(len(node.children)))))


def _well_sampled(counts: Counter[Frame] | Counter[str]) -> bool:
    return sum(count == 1 for count in counts.values()) <= WELL_SAMPLED * counts.total()


def _said_order(node: Node) -> tuple[int, ...]:
    """The children's order in the utterance. One with no word found keeps its place after the one before."""
    places: list[float] = [-1]
    for child in node.children:
        found = sorted(child.places())
        places.append(found[len(found) // 2] if found else places[-1])
    return tuple(sorted(range(len(node.children)), key=lambda number: places[number + 1]))


def _frame(node: Node, by_label: bool) -> Frame:
    arguments = [child.label if by_label and _is_labelled(child) else child.slot for child in node.children]
    return Frame(node.template, tuple(arguments), _said_order(node))


def _is_labelled(node: Node) -> bool:
    return node.kind is Kind.CALL or (node.kind is Kind.NAME and type(node.term) is App)


def _listing(nodes: Sequence[Node]) -> App:
    """The rule for writing arguments that explains the most forms, with the defaults that go unsaid."""
    unsaid = Counter(child.term for node in nodes for child in node.children if not child.places())
    defaults = {
        term.head: term
        for term, count in unsaid.most_common()[::-1]
        if type(term) is App and count > 1
        if sum(any(child.label == term.head for child in node.children) for node in nodes)
        >= 0.95 * len(nodes)
    }
    cases = Counter(
        (
            tuple(node.children[n].term for n in _said_order(node)),
            tuple(child.term for child in node.children),
        )
        for node in nodes[:: -(-len(nodes) // 500) or 1]
    )
    before = Counter(
        (kind_of(a), kind_of(b)) for _, written in cases.elements() for a, b in combinations(written, 2)
    )
    kinds = sorted(
        {kind_of(item) for node in nodes for item in (child.term for child in node.children)}, key=show
    )
    order: list[Term] = []
    while kinds:  # Next is the kind that least often follows those still left.
        order.append(
            min(
                kinds,
                key=lambda a: sum(before[b, a] / (before[a, b] + before[b, a] + 1) for b in kinds if b != a),
            )
        )
        kinds.remove(order[-1])
    entries = [defaults.get(kind, kind) for kind in order]
    least = max((place + 1 for place, entry in enumerate(entries) if entry in defaults.values()), default=0)
    rules = [
        App(GROUPED, (Hole(0), *entries[:size])) for size in sorted({least, max(least, 1), len(entries)})
    ]
    rules.append(App(SORTED, (Hole(0), *entries)))
    fits = [
        sum(count for (said, written), count in cases.items() if arrange(said, rule) == written)
        for rule in rules
    ]
    best = max(range(len(rules)), key=lambda number: (fits[number], -number))
    return rules[best] if fits[best] >= 0.9 * cases.total() else rules[-1]


def _fill(filling: Filling, node: Node, pair: Pair) -> None:
    words = tuple(pair.words[slice(*node.span)]) if node.span else ()
    if _is_labelled(node):
        filling.labels[node.label] += 1
        return
    filling.literals[node.kind] += 1
    if node.kind is Kind.NAME:
        filling.listed.add(node.label)
    elif node.kind is Kind.PHRASE and words:
        filling.phrases.setdefault(" ".join(words), Counter())[node.term] += 1
    elif type(node.term) is Text and node.kind in (Kind.COPY, Kind.LOWER):
        filling.copied[words] += 1


def _share_frames(predicates: dict[str, Predicate], slots: dict[Slot, Filling]) -> None:
    """If `city(all)` and `city(x)` both occur, a predicate like `city` that was seen one way may go the other."""

    def frame(label: str, argument: Term) -> Frame:
        places = (((label, 0),), (0,)) if type(argument) is Hole else ((), ())
        return Frame(App(label, (argument,)), *places)

    templates = [frame.template for predicate in predicates.values() for frame in predicate.frames]
    unsaid = {t.args[0] for t in templates if type(t) is App and len(t.args) == 1 and type(t.args[0]) is str}
    for constant in sorted(unsaid, key=show):
        ways = {
            label: [frame(label, a) in p.frames for a in (constant, Hole(0))]
            for label, p in predicates.items()
        }
        usual = sum((slots[label, 0].labels for label in ways if all(ways[label])), Counter[str]())
        for label, (bare, applied) in ways.items() if usual else ():
            if bare and not applied:
                predicates[label].frames[frame(label, Hole(0))] = Counter()
                slots[label, 0].labels.update([usual.most_common(1)[0][0]])
            elif applied and not bare and _cosine(slots[label, 0].labels, usual) >= 0.5:
                predicates[label].frames[frame(label, constant)] = Counter()


def _cosine(a: Counter[str], b: Counter[str]) -> float:
    return sum(a[key] * b[key] for key in a) / (math.hypot(*a.values()) * math.hypot(*b.values()) or 1)


def _infer_types(slots: dict[Slot, Filling]) -> None:
    """Labels that fill one slot are of one type, and a slot takes every label of its types."""
    types: dict[str, set[str]] = {}
    for filling in slots.values():
        joined = set(filling.labels).union(*(types.get(label, ()) for label in filling.labels))
        types |= dict.fromkeys(joined, joined)
    for (_, position), filling in slots.items():
        closed = position == ANY_POSITION or (len(filling.labels) == 1 and filling.labels.total() >= 50)
        others = [] if closed else [types.get(label, ()) for label in filling.labels]
        filling.allowed = sorted(set(filling.labels).union(*others))
