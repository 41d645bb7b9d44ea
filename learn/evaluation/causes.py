"""Name what went wrong in an error, so that errors of a kind can be fixed together."""

from collections import Counter
from collections.abc import Hashable

from ...grammar.logic.terms import App, Lam, Term, subterms, unordered

CAUSES = {
    (UNKNOWN_WORDS := "Unknown words"): "No rule or lexicon phrase has some word. Add it, or examples that use it.",
    (NO_PARSE := "No parse"): "The words are known, but no rule puts them together.",
    (DECLINED := "Declined"): "There is a reading, but it looks outside the domain or has too little confidence.",
    (NOT_EXECUTABLE := "Cannot be executed"): "The executor fails on every reading.",
    (UNREACHABLE := "Out of the grammar's reach"): "No weights could get these right. Add the missing rule or "
    "lexicon phrase, or examples that have it; `semparse explain --expected` names it.",
    (NOT_FOUND := "No right reading found"): "The search found no form with the expected answer. A rule may be "
    "missing, or the answer may be wrong.",
    (WRONG_ANSWER := "Wrong answer"): "The answer differs. Where a form is drawn as expected, it is one that "
    "gives the right answer and was outscored.",
    (ORDER := "Arguments in another order"): "The forms differ only in the order of siblings.",
    (SAME_ANSWER := "Right answer, another form"): "The two forms have the same denotation.",
    (LEAF := "Wrong name or value"): "The structure is right, and a name, number or copied text differs.",
    (PREDICATE := "Wrong predicate"): "The shape is right, and a predicate differs.",
    (NESTING := "Wrong nesting"): "The right parts are put together differently.",
    (MISSING := "Missing parts"): "The prediction leaves something out.",
    (EXTRA := "Extra parts"): "The prediction adds something.",
    (SEVERAL := "Several differences"): "Some parts are missing, and others are added.",
    (ABSENT := "No prediction"): "The file of predictions has nothing for these rows.",
    (MALFORMED := "Malformed prediction"): "The prediction cannot be read as a logical form.",
}  # fmt: skip
"""What each cause means, and where there is one, its remedy."""

_REFUSALS = {
    "no parse: unknown word": UNKNOWN_WORDS,
    "no parse: this looks outside": DECLINED,
    "no parse: the best reading": DECLINED,
    "no parse can be executed": NOT_EXECUTABLE,
}


def why_unparsed(error: str) -> str:
    return next((cause for start, cause in _REFUSALS.items() if error.startswith(start)), NO_PARSE)


def difference(expected: Term, predicted: Term, same_answer: bool = False) -> str:
    """The mildest description that fits two different forms."""
    if unordered(expected) == unordered(predicted):
        return ORDER
    if same_answer:
        return SAME_ANSWER
    want, have = _symbols(expected), _symbols(predicted)
    if want == have:
        return NESTING
    if _shape(expected, heads=True) == _shape(predicted, heads=True):
        return LEAF
    if _shape(expected, heads=False) == _shape(predicted, heads=False):
        return PREDICATE
    return MISSING if have < want else EXTRA if want < have else SEVERAL


def _symbols(term: Term) -> Counter[Term]:
    return Counter(part for part in subterms(term) if type(part) not in (App, Lam))


def _shape(term: Term, heads: bool) -> Hashable:
    if type(term) is App:
        return (heads and term.head, *[_shape(arg, heads) for arg in term.args])
    return ("lambda", _shape(term.body, heads)) if type(term) is Lam else None
