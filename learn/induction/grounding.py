"""Pair each form with its utterance, and find the parts of the form that stand in it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from ...data.examples import Examples
from ...data.files import read_text
from ...grammar.grammar import Grammar
from ...grammar.logic.terms import App, Hole, Lam, Term, Text, Var, subterms
from ...grammar.syntax.desugar import load_rules
from ...grammar.syntax.rules import Entry, entry_label
from ...grammar.syntax.scanner import Sentence
from ...grammar.syntax.tokens import normal, words
from ..supervision import read_form, scan_examples

Span = tuple[int, int]
SHARED_WITHIN = 3
"""How far below its twin a repeated argument may lie and still be said only once."""


class Kind(Enum):
    CALL = auto()
    """A predicate or a constant, which a word of its own may stand for."""
    NAME = auto()
    """An entry of the user's lexicon."""
    PART = auto()
    """The same argument of a lexicon entry with the same head."""
    NUMBER = auto()
    ORDINAL = auto()
    COPY = auto()
    LOWER = auto()
    """Copied, and put in lower case."""
    PHRASE = auto()
    """A string or number that a learned phrase stands for."""


@dataclass(eq=False, slots=True)
class Node:
    kind: Kind
    term: Term
    label: str
    slot: tuple[str, int]
    """The predicate and position that it is an argument of."""
    template: Term = ""
    """For a call: its meaning, with a hole for each child."""
    children: list["Node"] = field(default_factory=list)
    span: Span | None = None
    """Its own words. For a call, this is a guess."""

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def places(self) -> list[int]:
        """Where the words of this node and those under it start."""
        return [node.span[0] for node in self.walk() if node.span]


@dataclass(slots=True)
class Pair:
    words: list[str]
    root: Node
    nodes: list[Node]

    def free(self) -> list[int]:
        """The tokens that no node has claimed."""
        taken = {place for node in self.nodes if node.span for place in range(*node.span)}
        return [place for place in range(len(self.words)) if place not in taken]


ROOT = ("", 0)


def ground(examples: Examples, entries: Sequence[Entry]) -> list[Pair]:
    forms = [read_form(examples, row) for row in examples.rows]
    numeric = any(type(part) in (int, float) for form in forms for part in subterms(form))
    source = (
        "%import numbers (number, ordinal)\nstart: ENTITY | number | ordinal" if numeric else "start: ENTITY"
    )
    rules = load_rules(
        f"{source} | /(?!)./\n%declare ENTITY", "", read_text
    )  # The regex stands in for no lexicon.
    grammar = Grammar(rules._replace(entries=[entry._replace(category="") for entry in entries]))
    ordinals = set(grammar.scanner.numbers.get("<=ordinal>", {}).values())
    listed = set(grammar.scanner.numbers["ENTITY"].values())
    pairs = []
    for form, sentence in zip(forms, scan_examples(grammar, examples).sentences, strict=True):
        root = _Grounder(sentence, form, listed, ordinals).node(form, ROOT)
        pairs.append(Pair(list(map(normal, sentence.tokens)), root, list(root.walk())))
    return pairs


class _Grounder:
    def __init__(self, sentence: Sentence, form: Term, listed: set[int], ordinals: set[int]) -> None:
        self.sentence, self.taken, self.last = sentence, set[int](), 0
        self.mentions = Counter(subterms(form))
        self.names: dict[Term, list[tuple[Kind, Span]]] = {}
        self.parts: dict[tuple[Term, int, Term], list[tuple[Kind, Span]]] = {}
        for start, end, terminal, term in sorted(sentence.names, key=lambda name: name.start - name.end):
            kind = Kind.NAME if terminal in listed else Kind.ORDINAL if terminal in ordinals else Kind.NUMBER
            self.names.setdefault(term, []).append((kind, (start, end)))
            for position, part in enumerate(term.args) if type(term) is App else ():
                if type(part) is Text:
                    self.parts.setdefault((term.head, position, part), []).append((Kind.PART, (start, end)))  # type: ignore[union-attr]

    def sightings(self, term: Term, slot: tuple[str, int] = ROOT) -> list[tuple[Kind, Span]]:
        found = self.names.get(term) or self.parts.get((*slot, term), [])
        if type(term) is Text and term.value:
            sentence, wanted = self.sentence, list(words(term.value))
            spelled = list(map(normal, sentence.tokens))
            spans = [
                (n, n + len(wanted))
                for n in range(len(spelled))
                if wanted and spelled[n : n + len(wanted)] == wanted
            ]
            exact = [(Kind.COPY, span) for span in spans if sentence.typed(*span) == term.value]
            return (
                found
                or exact
                or [(Kind.LOWER, span) for span in spans if sentence.typed(*span).lower() == term.value]
            )
        return found

    def node(self, term: Term, slot: tuple[str, int]) -> Node:
        unused = [each for each in self.sightings(term, slot) if self.taken.isdisjoint(range(*each[1]))]
        if unused:
            kind, span = next((each for each in unused if each[1][0] >= self.last), unused[0])
            self.taken.update(range(*span))
            self.last = span[1]
            return Node(kind, term, entry_label(term), slot, span=span)
        if type(term) in (Text, int, float):
            return Node(Kind.PHRASE, term, entry_label(term), slot)
        head = term.head if type(term) is App else term
        node = Node(Kind.CALL, term, head if type(head) is str else "lambda", slot)
        node.template = self.template(term, slot, node.children, self.shared(term))
        if type(head) is not str:  # A lambda is learned whole, under the names in it.
            node.label = (
                " ".join(dict.fromkeys(part for part in subterms(node.template) if type(part) is str))
                + " lambda"
            )
        return node

    def shared(self, term: Term) -> dict[Term, Term | None]:
        """The arguments that are repeated inside a sibling but said once: "she tried to sleep" has two agents."""
        if type(term) is not App or len(term.args) < 2:
            return {}
        return {
            arg: None
            for arg in term.args
            if self.mentions[arg] > 1
            and any(arg != other and _holds(other, arg, SHARED_WITHIN) for other in term.args)
            and any(0 < len(self.sightings(part)) < self.mentions[arg] for part in subterms(arg))
        }

    def template(
        self, term: Term, slot: tuple[str, int], children: list[Node], shared: dict[Term, Term | None]
    ) -> Term:
        """A call's meaning. Parts that hold a bound variable or a shared argument stay in it, unsplit."""
        if type(term) is Lam:
            return Lam(self.argument(term.body, ("lambda", 0), children, shared))
        if type(term) is not App:
            return term
        label = term.head if type(term.head) is str else "lambda"
        args = [
            self.argument(arg, (label, position), children, shared) for position, arg in enumerate(term.args)
        ]
        return App(term.head, tuple(args))

    def argument(
        self, term: Term, slot: tuple[str, int], children: list[Node], shared: dict[Term, Term | None]
    ) -> Term:
        if (hole := shared.get(term)) is not None:
            return hole
        if _is_open(term) or (
            term not in shared and any(_holds(term, twin, SHARED_WITHIN) for twin in shared)
        ):
            return self.template(term, slot, children, shared)
        children.append(self.node(term, slot))
        if term in shared:
            shared[term] = Hole(len(children) - 1)
        return Hole(len(children) - 1)


def _holds(term: Term, part: Term, depth: int) -> bool:
    return (
        depth > 0
        and type(term) is App
        and any(arg == part or _holds(arg, part, depth - 1) for arg in term.args)
    )


def _is_open(term: Term, bound: int = 0) -> bool:
    """Whether a variable in the term is bound outside it."""
    if type(term) is App:
        return _is_open(term.head, bound) or any(_is_open(arg, bound) for arg in term.args)
    return _is_open(term.body, bound + 1) if type(term) is Lam else type(term) is Var and term.depth >= bound
