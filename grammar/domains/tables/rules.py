"""The crude grammar of a language: any constant may take any words around or between its arguments.

Types alone decide what is possible. Which words mean what is left to the learner.
"""

from collections.abc import Iterator, Mapping, Sequence

from ...errors import SemparseError
from ...logic.terms import LIST, App, Hole, Term
from ...syntax.rules import START, Entry, Production, Rules, Terminal
from .language import Kind, Language
from .operators import ANY_KIND, NAME, NUMERAL, Operator

MAX_PAIRS = 150_000
"""Pairs of a constant and one that may be its argument. Parsing time and the model's size grow with them."""
COST = 4
"""What each constant takes off a reading's score before training, so that the search starts from short forms."""
WORDS, WORD = "(~words)", "_WORD"
_FROM_OWN, _FILLER = "(~words from its own)", "(~one of _WORD+)"
_RUNS: dict[str, list[tuple[str, ...]]] = {
    WORDS: [(_FROM_OWN,), (_FILLER, WORDS)],
    _FROM_OWN: [(WORD,), (_FROM_OWN, _FILLER)],
    _FILLER: [(WORD,)],
}
"""A run of words has one that is the constant's own, amid filler. It grows a word at a time, which is cheap."""
_NOTHING = App(LIST, ())


def terminal_of(kind: Kind) -> str:
    return f"<{kind.name}>"


def crude_rules(language: Language, operators: Mapping[str, Operator], numbers: Rules) -> Rules:
    """`numbers` is a grammar whose start rule is a number."""
    _check_size(operators)
    kinds = {kind.name: kind for kind in language.kinds}
    productions = [
        p._replace(category=_scoped(NUMERAL)) if p.category == START else p for p in numbers.productions
    ]
    productions += [Production(name, items, _NOTHING) for name, ways in _RUNS.items() for items in ways]
    unions: set[tuple[str, ...]] = set()
    for label, operator in operators.items():
        takes = [tuple(kinds) if types == (ANY_KIND,) else types for types in operator.takes]
        unions.update(types for types in takes if len(types) > 1)
        productions += _rules_of(label, operator, ["|".join(types) for types in takes], kinds)
    tops = tuple(dict.fromkeys(operator.gives for operator in operators.values()))
    for name, types in [(START, tops), *((_scoped("|".join(t)), t) for t in sorted(unions))]:
        productions += [Production(name, (_scoped(each),), Hole(0)) for each in types]
    terminals = {terminal_of(kind): Terminal() for kind in language.kinds}
    # The names come from the current rows. Each entry only keeps its terminal in the grammar until then.
    entries = [Entry(name, "''", "string", name) for name in terminals]
    terminals |= {**numbers.terminals, WORD: Terminal(pattern=r"\S+")}
    return Rules(productions, terminals, [*numbers.entries, *entries], numbers.ignored)


def _rules_of(
    label: str, operator: Operator, takes: list[str], kinds: Mapping[str, Kind]
) -> Iterator[Production]:
    def rule(items: Sequence[str], meaning: Term, constants: int = 1) -> Production:
        cost = COST * constants + operator.size - 1
        return Production(_scoped(operator.gives), tuple(items), meaning, name=label, priority=-cost)

    does = label.partition(".")[2].partition(".")[0]
    items = [terminal_of(kinds[operator.gives]) if each == NAME else _scoped(each) for each in takes]
    for shape in _shapes(items, needs_words=does not in ("named", "and")):
        yield rule(shape, App(label, tuple(map(Hole, range(len(takes))))) if takes else label)
    if len(takes) == 1 and takes[0] in kinds and does != "not":
        # A set of everything needs no word of its own ("the cheapest"), nor does a join to a name.
        yield rule([WORDS], App(label, (f"{takes[0]}.all",)))
        if does in ("of", "with") and operator.gives in kinds:
            yield rule([terminal_of(kinds[takes[0]])], App(label, (App(f"{takes[0]}.named", (Hole(0),)),)), 2)


def _scoped(type: str) -> str:
    """A type's category. The mark keeps a table called `start` or `number` apart from other categories."""
    return f"={type}"


def _shapes(items: Sequence[str], needs_words: bool) -> list[tuple[str, ...]]:
    """Where words may stand: around one argument, or between two, which take any words beyond them as filler."""
    if len(items) == 1:
        worded = [(WORDS, *items), (*items, WORDS), (WORDS, *items, WORDS)]
    else:
        worded = [(*items[:1], WORDS, *items[1:])]
    return worded if needs_words else [tuple(items), *worded]


def _check_size(operators: Mapping[str, Operator]) -> None:
    givers: dict[str, int] = {}
    for operator in operators.values():
        givers[operator.gives] = givers.get(operator.gives, 0) + 1
    pairs = sum(givers.get(each, 0) for op in operators.values() for types in op.takes for each in types)
    if pairs > MAX_PAIRS:
        widest = max(givers, key=givers.__getitem__)
        raise SemparseError(
            f"the tables allow {pairs:,} pairs of operations, and the limit is {MAX_PAIRS:,}; "
            f"leave out columns that questions do not need, starting with those of {widest}"
        )
