"""Learn which phrase stands for each string or number that is not in its utterance: "helped" for 'help'."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from ...grammar.logic.terms import Term, Text
from ...grammar.syntax.tokens import normal
from .grounding import Kind, Pair, Span

LONGEST = 4
CONVINCING = 0.45
"""A phrase needs this score: mostly the share of its uses that go with the value."""


def learn_phrases(pairs: Sequence[Pair]) -> None:
    """Give a span to each PHRASE node that has a convincing one."""
    wanted = [(pair, nodes) for pair in pairs if (nodes := [n for n in pair.nodes if n.kind is Kind.PHRASE])]
    together: dict[Term, Counter[tuple[str, ...]]] = defaultdict(Counter)
    values = Counter(term for _, nodes in wanted for term in {node.term for node in nodes})
    for pair, nodes in wanted:
        phrases = {phrase for phrase, _ in _phrases(pair)}
        for term in {node.term for node in nodes}:
            together[term].update(phrases)
    uses = Counter(
        phrase for pair in (pairs if wanted else ()) for phrase in {each for each, _ in _phrases(pair)}
    )

    @lru_cache(maxsize=1 << 18)
    def score(phrase: tuple[str, ...], term: Term) -> float:
        both = together[term][phrase]
        precision, recall = both / (uses[phrase] + 1), both / values[term]
        alike = _likeness(" ".join(phrase), term) if precision > 0.1 else 0
        return precision + 0.3 * recall + alike - 0.15 * len(phrase)

    for pair, nodes in wanted:
        options = [
            (score(phrase, node.term), span, node) for phrase, span in _phrases(pair) for node in nodes
        ]
        taken: set[int] = set()
        for strength, span, node in sorted(options, key=lambda option: -option[0]):
            if strength >= CONVINCING and node.span is None and taken.isdisjoint(range(*span)):
                node.span = span
                taken.update(range(*span))


def _phrases(pair: Pair) -> Iterator[tuple[tuple[str, ...], Span]]:
    free = set(pair.free())
    for start in sorted(free):
        end = start
        while end in free and end - start < LONGEST:
            end += 1
            yield tuple(pair.words[start:end]), (start, end)


def _likeness(phrase: str, term: Term) -> float:
    if type(term) is not Text:
        return 0.0
    ratio = SequenceMatcher(None, phrase, normal(term.value[:100]).replace("_", " ")).ratio()
    return ratio if ratio >= 0.6 else 0.0
