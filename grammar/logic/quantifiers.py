"""The logical constants of English's meanings, and first-order definitions for the determiners that have one."""

from functools import lru_cache

from ..errors import SemparseError
from .reading import read_term
from .reduction import apply
from .terms import App, Lam, Term, Var

CONNECTIVES = ("and", "or", "implies", "not")
BINDERS = ("forall", "exists")
NUMERALS = ("at_least", "at_most", "exactly")
"""Each takes a number, a restrictor and a scope. The other determiners take only the last two."""
DETERMINERS = ("the", "all_the", "most", "many", "few")
QUESTIONS = ("which", "how_many")
POSSIBILITIES = ("can", "may", "used_to", "former", "fake")
NECESSITIES = ("must",)
COMPOUND = "compound"
"""`compound(dog(x))` is what "dog" says of x in "dog owner": not that x is a dog."""
NONVERIDICAL = frozenset(
    {COMPOUND, "allegedly", "almost", "nearly", "perhaps", "possibly", "probably", "supposedly"}
)
"""The modifiers that do not imply what they modify."""
LOGICAL = frozenset({*CONNECTIVES, *BINDERS, *NUMERALS, *DETERMINERS, *QUESTIONS, "eq"})
RESERVED = LOGICAL.union(POSSIBILITIES, NECESSITIES, [COMPOUND])
"""An ordinary word with one of these spellings means it with a `_` added: a tin can is a `can_`."""
LARGEST_SPELLED = 4
"""A numeral up to this is spelled out with as many variables."""

_DEFINITIONS = {
    "the": read_term(r"\n p. exists(\x. and(n(x), forall(\y. implies(n(y), eq(y, x))), p(x)))"),
    "all_the": read_term(r"\n p. and(exists(\x. n(x)), forall(\x. implies(n(x), p(x))))"),
}


def bounds(head: Term, number: Term) -> tuple[int, int | None]:
    """The counts that a numeral allows: from the first, and below the second if there is one."""
    if type(number) is not int or number < 0:
        raise SemparseError(f"things are counted in whole numbers, and {number} is not one")
    return 0 if head == "at_most" else number, None if head == "at_least" else number + 1


@lru_cache
def at_least(count: int) -> Term:
    """The determiner for this many, in first-order logic."""
    body = "true"
    for place in range(count, 0, -1):
        others = [f"not(eq(x{place}, x{other}))" for other in range(1, place)]
        parts = [*others, f"n(x{place})", f"p(x{place})", *([body] if place < count else [])]
        body = rf"exists(\x{place}. and({', '.join(parts)}))"
    return read_term(rf"\n p. {body}")


def first_order(term: Term, deep: bool = True) -> Term:
    """An equivalent term with "the" and the small numerals spelled out: everywhere, or only at the top."""
    if type(term) is Lam:
        return Lam(first_order(term.body))
    if type(term) is not App:
        return term
    head, args = term.head, tuple(map(first_order, term.args)) if deep else term.args
    if head in _DEFINITIONS and len(args) == 2:
        return apply(_DEFINITIONS[str(head)], args)
    if head in NUMERALS and isinstance(args[0], int) and 0 <= args[0] <= LARGEST_SPELLED:
        least, limit = bounds(head, args[0])
        enough = apply(at_least(least), args[1:])
        return (
            enough if limit is None else App("and", (enough, App("not", (apply(at_least(limit), args[1:]),))))
        )
    return App(head, args)


def is_modifier(term: App) -> bool:
    """Whether a call modifies a proposition, as `quickly(run(x))` and `in(run(x), park)` do."""
    operator = term.head in LOGICAL or term.head in POSSIBILITIES or term.head in NECESSITIES
    return not operator and bool(term.args) and type(term.args[0]) is App


def is_modal(term: App) -> bool:
    """Whether a call is about other worlds: `can(swim(x))`, or an attitude such as `want(x, swim(x))`."""
    if term.head in POSSIBILITIES or term.head in NECESSITIES:
        return True
    return (
        term.head not in LOGICAL
        and len(term.args) > 1
        and not is_modifier(term)
        and type(term.args[-1]) is App
    )


def spread(term: App) -> App:
    """A modifier of "cut and peel" as a modifier of each."""
    if (
        is_modifier(term)
        and type(inner := term.args[0]) is App
        and (inner := spread(inner)).head in ("and", "or")
    ):
        return App(inner.head, tuple(App(term.head, (part, *term.args[1:])) for part in inner.args))
    return term


def layers(term: App) -> list[tuple[str, tuple[Term, ...]]]:
    """A predicate and then its modifiers, from the inside out, each with the individuals that it brings."""
    if is_modifier(term) and type(inner := term.args[0]) is App:
        return [*layers(inner), (str(term.head), term.args[1:])]
    return [(str(term.head), term.args)]


def body_of(property_: Term) -> Term:
    """What a property says of the innermost variable."""
    return property_.body if type(property_) is Lam else App(property_, (Var(0),))
