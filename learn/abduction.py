"""Learn lexical axioms from labelled pairs, by abduction.

Where a proof fails, try relating a word of one side to a word of the other. An axiom that completes a proof is
kept if, over all the pairs that have both of its words, it puts more verdicts right than wrong.
"""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from itertools import product

from ..data.examples import Examples
from ..grammar.errors import SemparseError
from ..grammar.logic.terms import Term
from ..grammar.proof.axioms import CONVENTION, CONVENTIONS, EXCLUDES, IMPLIES, Axiom, by_conventions, words_of
from ..grammar.proof.prover import ERROR, NO, UNKNOWN, YES, Problem
from .entailment import Entailer, read_labels, split_premises

MAX_NEW_WORDS = 3
"""A hypothesis with more words that the premises lack is not a paraphrase of them."""
CONVENTION_SAMPLE = 1500
"""A convention bears on every pair, so it is judged on this many."""
HARM = 2
"""How many right verdicts make up for a wrong `yes` or `no`."""


class _Pair:
    def __init__(self, readings: Sequence[Sequence[Term]], label: str, seconds: float) -> None:
        self.readings, self.label, self.seconds = readings, label, seconds
        self.premise_words, self.hypothesis_words = words_of(readings[:-1]), words_of(readings[-1:])
        self.words = self.premise_words | self.hypothesis_words
        self.verdicts: dict[Hashable, str] = {}

    def verdict(self, axioms: Collection[Axiom]) -> str:
        """Most axioms leave most pairs as they were, so verdicts are kept by what the prover would see."""
        readings = tuple(map(tuple, by_conventions(self.readings, axioms)))
        relevant = frozenset(axiom for axiom in axioms if self.words.issuperset(axiom[1:]))
        if (key := (readings, relevant)) not in self.verdicts:
            try:
                self.verdicts[key] = Problem(readings, relevant, self.seconds).verdict()
            except SemparseError:
                self.verdicts[key] = ERROR
        return self.verdicts[key]

    def worth(self, axioms: Collection[Axiom]) -> int:
        verdict = self.verdict(axioms)
        return 0 if verdict in (UNKNOWN, ERROR) else 1 if verdict == self.label else -HARM

    def is_proved(self, axioms: Collection[Axiom]) -> bool:
        """Cheaper than a verdict: only the label's own proof is tried."""
        try:
            return Problem(self.readings, axioms, self.seconds).rules_out(self.label == NO)
        except SemparseError:
            return False

    def guesses(self) -> Iterator[list[Axiom]]:
        """For each direction, every way to give one side's own words a source on the other side."""
        sides = [self.premise_words - self.hypothesis_words, self.hypothesis_words - self.premise_words]
        for sources, targets in [sides] if self.label == YES else [sides, sides[::-1]]:
            if 0 < len(targets) <= MAX_NEW_WORDS:
                pairs = product(sources or self.words - targets, targets)
                yield sorted(Axiom(IMPLIES, *pair) for pair in pairs)
        if self.label == NO and len(sides[1]) == 1:
            yield from ([Axiom(EXCLUDES, *sorted([word, *sides[1]]))] for word in sorted(sides[0]))

    def explanations(self, axioms: set[Axiom], support: Counter[Axiom]) -> Iterator[frozenset[Axiom]]:
        """Sets of guesses that complete the proof, and have none to spare. The least supported go first."""
        for guess in self.guesses():
            if self.is_proved(axioms | (needed := set(guess))):
                for axiom in sorted(guess, key=support.__getitem__):
                    if len(needed) > 1 and self.is_proved(axioms | (needed - {axiom})):
                        needed.remove(axiom)
                yield frozenset(needed)


def learn_axioms(entailer: Entailer, examples: Examples, note: Callable[[str], None]) -> set[Axiom]:
    """The entailer's own axioms, and those that the examples support."""
    pairs, axioms = _parsed(entailer, examples), set(entailer.axioms)
    note(f"{len(pairs):,} of {len(examples.rows):,} pairs parse.")

    def adopt(guess: Collection[Axiom], affected: Sequence[_Pair]) -> bool:
        more, gain = axioms.union(guess), 0
        for pair in sorted(affected, key=lambda pair: pair.label == UNKNOWN):
            if pair.label == UNKNOWN and gain <= 0:  # Only losses are left.
                break
            if pair.label != UNKNOWN or pair.worth(more):
                gain += pair.worth(more) - pair.worth(axioms)
        axioms.update(guess if gain > 0 else ())
        return gain > 0

    for name in sorted(CONVENTIONS, reverse=True):  # Loose plurals only pay once subjects are the same.
        if adopt([Axiom(CONVENTION, name)], pairs[:: 1 + len(pairs) // CONVENTION_SAMPLE]):
            note(f"The labels follow the convention {name}.")
    failed = [pair for pair in pairs if pair.label != UNKNOWN and not pair.is_proved(axioms)]
    note(f"Looking for axioms that prove {len(failed):,} more pairs.")
    guessed = Counter(axiom for pair in failed for guess in pair.guesses() for axiom in guess)
    support = Counter(found for pair in failed for found in pair.explanations(axioms, guessed))
    for guess in sorted(support, key=lambda guess: (len(guess), -support[guess], sorted(guess))):
        new = guess - axioms
        adopt(new, [pair for pair in pairs if any(pair.words.issuperset(axiom[1:]) for axiom in new)])
    return axioms


def _parsed(entailer: Entailer, examples: Examples) -> list[_Pair]:
    pairs = []
    for row, label in zip(examples.rows, read_labels(examples), strict=True):
        try:
            readings = list(map(entailer.readings, [*split_premises(row.utterance), row.utterance2 or ""]))
        except SemparseError:
            continue
        pairs.append(_Pair(readings, label, entailer.seconds))
    if not pairs:
        raise SemparseError(
            "none of the pairs parses; `semparse evaluate -g english` shows why", examples.name
        )
    return pairs
